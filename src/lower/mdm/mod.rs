//! Managed settings in the forms that device management delivers.
