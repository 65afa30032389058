//! The enforcement point: one event in, one answer and one audit record out.
