//! A value that is worked out when it is first needed.

use std::cell::OnceCell;
use std::ops::Deref;

/// Unlike a `LazyCell`, it can also give a copy without keeping one.
pub struct Deferred<T> {
    kept: OnceCell<Box<T>>,
    make: Box<dyn Fn() -> T>,
}

impl<T> Deferred<T> {
    pub fn new(make: impl Fn() -> T + 'static) -> Self {
        Self { kept: OnceCell::new(), make: Box::new(make) }
    }

    pub fn unkept(&self) -> T {
        (self.make)()
    }
}

impl<T> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.kept.get_or_init(|| Box::new(self.unkept()))
    }
}
