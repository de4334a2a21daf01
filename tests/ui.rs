//! What the compiler says about a bad property or a misused macro. `TRYBUILD=overwrite` writes the `.stderr` files.

#[test]
fn each_mistake_gives_one_error_on_its_token() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
