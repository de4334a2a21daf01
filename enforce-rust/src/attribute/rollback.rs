//! Where `enforce rollback` cannot work.

use super::property::Owner;
use crate::hooks::Hook;
use crate::item::{Function, Receiver};

/// Why a property in this place cannot roll back.
pub fn misplaced(owner: Owner, has_own_field: bool) -> Option<&'static str> {
    if owner != Owner::Impl {
        Some(
            "`enforce rollback` restores a value, but on a function or a module the state is a static\n\
             help: put the property on the impl block of a `Clone` type",
        )
    } else if has_own_field {
        Some(
            "`enforce rollback` needs the field `monitor`, so that a type has one such property and copies do not nest\n\
             help: remove `at`, and give it to the type's other properties",
        )
    } else {
        None
    }
}

/// Checks that the value can be restored when `function` returns.
pub fn check(hook: &Hook, function: &Function) -> syn::Result<()> {
    let (cause, help) = match function.receiver() {
        Receiver::Shared => ("takes `&self`", "take `&mut self`, or leave it out of the property's events"),
        Receiver::None | Receiver::Owned => ("has no `&mut self`", "leave it out of the property's events"),
        Receiver::Unique if !function.keeps_self() => ("returns a borrow of the value", "return an owned value"),
        Receiver::Unique if hook.needs_handle(function) => {
            ("does not return at `panic` or `cancel`", "name only its call, `ok`, `err` and `done`")
        }
        Receiver::Unique => return Ok(()),
    };
    let message = format!("`enforce rollback` cannot restore the value: `{}` {cause}\nhelp: {help}", function.name());
    Err(syn::Error::new(function.signature.ident.span(), message))
}
