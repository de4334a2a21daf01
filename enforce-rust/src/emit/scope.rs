//! Hides the user's items from the generated code, which shares their scope.
//!
//! Hygiene does not cover items: a `struct bool` replaces the type, and a `const state` turns `let state` into a
//! pattern. A module would hide them all, but could not name a property that is declared in a function's body.

use enforce_compiler::collections::Gather;
use proc_macro2::TokenStream;

const PRIMITIVES: &str = "bool, f64, i8, i16, i32, i64, i128, isize, str, u8, u16, u32, u64, u128, usize";

/// The generated code's parameters and locals, but for those made from a prefix and a name or number.
const LOCALS: &str = "add binding ended clock code controllable creates decision doc due event failed failures fine fits flag from \
    guarding holds index is_known keep key last left legal mode moment monitor name next now number one other out part \
    right state text value visit word";

/// The imports that open the generated block. Each local's name becomes a function's, which a binding may shadow.
pub fn imports() -> TokenStream {
    let locals: String = LOCALS.split(' ').map(|name| format!("drop as {name},")).gather();
    let imports = format!(
        "use ::core::{{mem::{{{locals}}}, option::Option::{{self, None, Some}}, primitive::{{{PRIMITIVES}}}}};
         use ::enforce::runtime as rt;"
    );
    super::term::tokens(&imports)
}

#[cfg(test)]
mod tests {
    use super::LOCALS;
    use enforce_compiler::{Depth, Source, compile};
    use syn::visit_mut::VisitMut;

    const PREFIXES: [&str; 11] =
        ["breach_", "carried_", "in_", "var_", "new_", "reset_", "to_", "left_", "right_", "register_", "circuit_"];

    struct Listed;

    impl VisitMut for Listed {
        fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
            let name = binding.ident.to_string();
            let is_made = PREFIXES.iter().any(|prefix| name.starts_with(prefix));
            assert!(
                is_made || name == "None" || LOCALS.split(' ').any(|local| local == name),
                "add `{name}` to LOCALS"
            );
        }
    }

    #[test]
    fn every_local_is_listed() {
        let spec = "property Small { event a, b, c; match (a b | b c c)*; }
            property Large { event a, b; never (a b | b b a){9}; }
            property Rich(user: str) {
                event a(user, n: u32), b(user); var sum: u32 = 0; clock x;
                automaton { accepting state S { a if x > 1s { sum = sum / n; reset x; } b; } }
                require always (count[..1s](a) <= n);
                require always (a -> eventually[..1s] b);
                require always (a -> eventually[1s..2s] b);
                require always (a -> always[1s..2s] !b) && always (count(next b) <= 1 + n);
            }";
        let compiled = compile(Source::File(spec), Depth::Plan);
        let plans = Vec::from_iter(compiled.properties.iter().map(|property| &property.plan));
        assert!(compiled.diagnostics.is_empty());
        Listed.visit_file_mut(&mut syn::parse2(crate::generate(&plans).unwrap()).unwrap());
    }
}
