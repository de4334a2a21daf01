//! `old`, and parameters that are taken by value.

use crate::support::{block_on, fails, pause, send};
use enforce::*;

#[test]
fn an_old_is_read_only_where_what_is_known_at_entry_lets_it_be_reached() {
    #[ensures(old(v.is_empty()) || ret == Some(old(v[0].clone())))]
    #[ensures(old(!v.is_empty()) && ret.is_some() -> old(v[0].len()) > 0)]
    #[ensures(if old(v.is_empty()) { ret.is_none() } else { ret == Some(old(v[0])) })]
    #[ensures((old(!v.is_empty()) && old(v[0].len()) < 9) || ret.is_none())]
    #[ensures(place < old(v.len()) -> !(old(v[place].is_empty())))]
    #[debug_ensures(old(v.len() > 1) -> old(v.len() > 2) -> v[1] == old(v[2].clone()))]
    fn shift(v: &mut Vec<String>, place: usize) -> Option<String> {
        (!v.is_empty()).then(|| v.remove(0))
    }
    assert_eq!(shift(&mut vec![], 0), None);
    assert_eq!(shift(&mut vec!["a".into(), "b".into()], 5), Some("a".into()));
    fails("Post-condition", || shift(&mut vec![String::new()], 1));
    fails("Post-condition", || shift(&mut vec!["a".into(), String::new()], 1));
}

#[test]
fn an_old_can_read_a_bound_variable() {
    struct Row(Vec<u8>);
    impl Row {
        #[ensures(forall(i in 0..self.0.len(), i != place -> self.0[i] == old(self.0[i])))]
        fn clear(&mut self, place: usize) {
            self.0[place / 2 * 2] = 0;
        }
    }
    #[ensures((0..v.len()).all(|i| v[i] == old(v[i]) + by))]
    fn raise(v: &mut [u8], by: u8) {
        v.iter_mut().take(2).for_each(|item| *item += by);
    }
    Row(vec![1, 2, 3]).clear(2);
    raise(&mut [1, 2], 1);
    fails("Post-condition", || Row(vec![1, 2, 3]).clear(1));
    fails("Post-condition", || raise(&mut [1, 2, 3], 1));
}

#[test]
fn an_old_of_a_place_is_a_copy() {
    #[ensures(*text == old(*text).to_uppercase())]
    fn shout(text: &mut String) {
        text.make_ascii_uppercase();
    }
    shout(&mut "a".into());
    fails("Post-condition", || shout(&mut "é".into()));
}

#[test]
fn a_moved_or_changed_parameter_means_its_value_at_entry() {
    #[derive(Debug, PartialEq)]
    struct Point {
        x: u8,
        y: u8,
    }
    #[ensures(ret == Point { x, y })]
    fn point((mut x, y): (u8, u8)) -> Point {
        x /= 2;
        Point { x, y }
    }
    #[ensures(ret.len() == items.len(), ret.iter().all(|item| items.contains(item)))]
    fn unique(mut items: Vec<u8>) -> Vec<u8> {
        items.dedup();
        items
    }
    #[ensures(ret.starts_with(&name))]
    async fn greeting(name: String) -> String {
        pause().await;
        name.replace('x', "") + &name.into_boxed_str()
    }
    #[ensures(ret == text.len())]
    fn length(mut text: &str) -> usize {
        text = text.trim();
        text.len()
    }
    point((0, 1));
    assert_eq!((unique(vec![1, 2]), block_on(send(greeting("a".into()))), length("a")), (vec![1, 2], "aa".into(), 1));
    fails("Post-condition", || point((2, 1)));
    fails("Post-condition", || unique(vec![1, 1]));
    fails("Post-condition", || block_on(greeting("xa".into())));
    fails("Post-condition", || length(" a"));
}

#[test]
fn a_parameter_need_not_be_clone() {
    struct Token {
        id: u8,
        text: String,
    }
    impl Token {
        fn size(&self) -> usize {
            self.text.len()
        }
        #[ensures(ret.id == self.id + 1)]
        fn next(mut self) -> Self {
            self.id = self.id.max(1) + 1;
            self
        }
        #[ensures(ret.len() == self.text.len())]
        fn into_text(self) -> String {
            self.text
        }
    }
    #[ensures(ret == token.size() && ret == measure(&token))]
    fn size(token: Token, measure: impl Fn(&Token) -> usize) -> usize {
        let _ = format!("{} {}", token.id, measure(&token));
        let token = token.size();
        std::convert::identity(token)
    }
    let token = |id| Token { id, text: "ab".into() };
    assert_eq!((token(1).next().into_text(), size(token(0), Token::size)), ("ab".into(), 2));
    fails("Post-condition", || token(0).next());
}

#[test]
fn a_mutable_borrow_is_read_at_the_exit_even_if_the_body_moves_it() {
    #[ensures(items.iter().all(|item| *item == 0))]
    fn clear(items: &mut [u8]) {
        for item in items {
            *item /= 2;
        }
    }
    #[ensures(out[0] == 1)]
    fn write(mut out: &mut [u8]) {
        out[0] = 1;
        out = &mut out[1..];
        out[0] = 2;
    }
    struct Count(u8);
    impl Count {
        #[ensures(self.0 == old(self.0) + 1)]
        fn bump(&mut self) {
            let mut add = move |by| self.0 += by;
            add(1);
        }
    }
    clear(&mut [1]);
    write(&mut [0, 0]);
    Count(0).bump();
    fails("Post-condition", || clear(&mut [2]));
}

#[test]
fn a_parameter_that_the_body_may_move_is_cloned_if_it_can_be() {
    #[derive(Clone)]
    enum Name {
        Given(String),
        None,
    }
    struct Token(usize);
    impl Name {
        fn finish(self) -> usize {
            if let Name::Given(text) = self { text.trim().len() } else { 0 }
        }
        fn size(&self) -> usize {
            if let Name::Given(text) = self { text.len() } else { 0 }
        }
    }
    impl Token {
        fn size(&self) -> usize {
            self.0
        }
    }
    macro_rules! pass {
        ($value:expr) => {
            $value
        };
    }
    #[ensures(ret == name.size() + token.size())]
    fn by_method(name: Name, token: Token) -> usize {
        name.finish() + token.size()
    }
    #[ensures(matches!(name, Name::None) == ret.is_empty())]
    fn by_pattern(name: Name) -> String {
        match name {
            Name::Given(text) => text,
            Name::None => String::new(),
        }
    }
    #[ensures(ret[0] == items[0], slot.is_none())]
    fn by_macro(items: Vec<u8>, slot: Option<&mut u8>) -> Vec<u8> {
        if let Some(slot) = slot {
            *slot = 1;
        }
        pass!(items)
    }
    assert_eq!((by_method(Name::Given("a".into()), Token(1)), by_pattern(Name::None).len()), (2, 0));
    assert_eq!(by_macro(vec![1], None), [1]);
    fails("Post-condition", || by_method(Name::Given("a ".into()), Token(1)));
    fails("Post-condition", || by_pattern(Name::Given(String::new())));
    fails("Post-condition", || by_macro(vec![1], Some(&mut 0)));
}

#[test]
fn a_format_string_reads_what_the_rest_of_the_clause_does() {
    #[ensures(format!("{ret}.") == format!("{word}{mark}.", mark = '!'))]
    fn shout(word: String, mark: &str) -> String {
        word + mark
    }
    shout("a".into(), "!");
    fails("Post-condition", || shout("a".into(), "?"));
}

#[test]
fn only_what_the_body_cannot_change_is_known_at_entry() {
    use std::{cell::Cell, rc::Rc};
    struct Item(u8);
    #[ensures(count.get() > 0 && count.get() == old(count.get()) + 1)]
    #[ensures(!items.is_empty() -> ret == old(items[0].0), log.len() > old(log).len())]
    fn first(items: &[Item], count: Rc<Cell<u8>>, log: &mut Vec<u8>) -> u8 {
        count.set(count.get() + 1);
        log.push(0);
        items.first().map_or(0, |item| item.0)
    }
    assert_eq!((first(&[], Rc::default(), &mut vec![]), first(&[Item(4)], Rc::default(), &mut vec![])), (0, 4));
}

#[test]
fn a_parameter_is_kept_when_it_moves_after_its_name_was_hidden() {
    #[ensures(ret.len() == words.len() + 1)]
    fn extended(words: Vec<String>, more: Option<Vec<String>>) -> Vec<String> {
        let count = |words: &[String]| words.len();
        let mut all = Vec::new();
        if let Some(words) = more {
            all.push(count(&words).to_string());
        }
        all.extend(words);
        all
    }
    assert_eq!(extended(vec!["a".into()], Some(vec![])), ["0", "a"]);
}
