"""What an instructor does before class: stubs, notebooks, audit and release."""
