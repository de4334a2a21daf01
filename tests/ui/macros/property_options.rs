use enforce::property;

#[property(Once { never unknown unknown; }, field = self.state)]
pub fn unknown() {}

#[property(Once { never on_a_function on_a_function; }, at = self.state)]
pub fn on_a_function() {}

#[property]
pub fn empty() {}

#[property({ never nameless nameless; })]
pub fn nameless() {}

fn main() {}
