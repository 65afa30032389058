//! The surface of a line: its commands as written, which is all that the client's rules see.
