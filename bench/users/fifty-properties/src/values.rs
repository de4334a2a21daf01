//! Ten types, each with a property on its impl block.

/// A type with the given methods, and with the property if the feature is on.
macro_rules! checked {
    ($type:ident, $property:ident $body:tt, $($methods:tt)*) => {
        #[derive(Default)]
        pub struct $type {
            #[cfg(feature = "properties")]
            monitor: enforce::Monitor<$property>,
        }

        #[cfg_attr(feature = "properties", enforce::property(pub $property $body))]
        impl $type { $($methods)* }
    };
}

checked! {
    Connection, Protocol { match (connect.ok send* close)*; },
    pub fn connect(&mut self, port: &str) -> Result<u16, std::num::ParseIntError> { port.parse() }
    pub fn send(&mut self, _bytes: &[u8]) {}
    pub fn close(&mut self) {}
}

checked! {
    Database, Transactions { match (begin execute* (commit | roll_back))*; },
    pub fn begin(&mut self) {}
    pub fn execute(&mut self, _statement: &str) {}
    pub fn commit(&mut self) {}
    pub fn roll_back(&mut self) {}
}

checked! {
    Cursor, PeekFirst { require always (advance -> previously has_more); },
    pub fn has_more(&self) -> bool { true }
    pub fn advance(&mut self) {}
}

checked! {
    Journal, Flushed { require always (append -> eventually flush); },
    pub fn append(&mut self, _entry: &str) {}
    pub fn flush(&mut self) {}
}

checked! {
    Digest, FinishedOnce { match update* finalise?; },
    pub fn update(&mut self, _bytes: &[u8]) {}
    pub fn finalise(&mut self) -> u64 { 0 }
}

checked! {
    Motor, ArmedFirst { require always (spin -> (!disarm since arm)); },
    pub fn arm(&mut self) {}
    pub fn spin(&mut self, _speed: f64) {}
    pub fn disarm(&mut self) {}
}

checked! {
    Mailer, Envelope { match hello (from to+ data)* quit; },
    pub fn hello(&mut self) {}
    pub fn from(&mut self, _sender: &str) {}
    pub fn to(&mut self, _recipient: &str) {}
    pub fn data(&mut self, _text: &str) {}
    pub fn quit(&mut self) {}
}

checked! {
    Radio, SmallFrames { event transmit(size: usize = { frame.len() }); require always (transmit -> size <= 255); },
    pub fn transmit(&mut self, frame: &[u8]) -> usize { frame.len() }
}

checked! {
    Response, HeadersFirst { require always (body -> always !header); require !body unless status; },
    pub fn status(&mut self, _code: u16) {}
    pub fn header(&mut self, _line: &str) {}
    pub fn body(&mut self, _bytes: &[u8]) {}
}

checked! {
    Sensor, WarmedUp { require always (sample -> once[50ms..] power_on); },
    pub fn power_on(&mut self) {}
    pub fn sample(&mut self) -> i16 { 0 }
}
