//! A built folder on a real machine: installing it, proving that it is in force, and trying it on a client.
