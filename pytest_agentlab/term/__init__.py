"""A results folder over a term: attempts, people, deadlines, marks, and what goes to the LMS."""
