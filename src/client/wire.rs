//! A hook's input, and its answers in each event's own form.
