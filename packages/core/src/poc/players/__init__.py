"""Players sit in seats and do all the I/O. A simulator only ever sees their moves."""
