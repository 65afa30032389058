//! Files as a git ref has them.
