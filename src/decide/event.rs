//! What a table makes of any hook event.
