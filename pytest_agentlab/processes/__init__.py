"""The processes that grade: the untrusted worker, and the warm grader that supervises it."""
