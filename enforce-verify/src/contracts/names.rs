//! Where a file's names come from: its modules, what each defines, and what `use` brings in.

use super::source::{Block, has};
use std::collections::{BTreeMap, BTreeSet};
use syn::{Item, UseTree, Visibility};

type Path = Vec<String>;

#[derive(Default)]
pub struct Names {
    /// Each inline module, with its visibility, unless a `cfg` may leave it out.
    modules: BTreeMap<Path, Option<Visibility>>,
    /// The module and the visibility of each type and trait.
    homes: BTreeMap<String, (Path, Visibility)>,
    imports: Vec<Import>,
}

struct Import {
    /// `*` for a glob.
    name: String,
    path: Path,
    module: Path,
}

impl Names {
    pub fn add(&mut self, item: &Item, module: &[String]) {
        match item {
            Item::Struct(syn::ItemStruct { ident, vis, .. })
            | Item::Enum(syn::ItemEnum { ident, vis, .. })
            | Item::Type(syn::ItemType { ident, vis, .. })
            | Item::Trait(syn::ItemTrait { ident, vis, .. }) => {
                self.homes.insert(ident.to_string(), (module.to_vec(), vis.clone()));
            }
            Item::Mod(one) if one.content.is_some() => {
                let path = [module, &[one.ident.to_string()]].concat();
                self.modules.insert(path, (!has(&one.attrs, "cfg")).then(|| one.vis.clone()));
            }
            Item::Use(one) => self.import(&one.tree, &[], module),
            _ => {}
        }
    }

    fn import(&mut self, tree: &UseTree, start: &[String], module: &[String]) {
        let path =
            |last: &syn::Ident| if last == "self" { start.to_vec() } else { [start, &[last.to_string()]].concat() };
        let (name, path) = match tree {
            UseTree::Path(step) => {
                return self.import(&step.tree, &[start, &[step.ident.to_string()]].concat(), module);
            }
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(tree, start, module)),
            UseTree::Name(one) => (path(&one.ident).pop().unwrap_or_default(), path(&one.ident)),
            UseTree::Rename(one) => (one.rename.to_string(), path(&one.ident)),
            UseTree::Glob(_) => ("*".into(), [start, &["*".into()]].concat()),
        };
        self.imports.push(Import { name, path, module: module.to_vec() });
    }

    /// Whether a path in `block` can name something of this file, given what comes before that name.
    pub fn is_local(&self, qualifiers: &[String], block: &Block) -> bool {
        self.stays_in_file(qualifiers, &block.module)
    }

    /// Outside all inline modules, `crate` would not be written for this file's own names.
    fn stays_in_file(&self, qualifiers: &[String], module: &[String]) -> bool {
        let is_module = |name: &String| self.modules.keys().any(|path| path.last() == Some(name));
        qualifiers.iter().filter(|one| *one == "super").count() <= module.len()
            && (qualifiers != ["crate"] || !module.is_empty())
            && qualifiers.iter().all(|one| matches!(&**one, "crate" | "self" | "super") || is_module(one))
    }

    fn is_own(&self, import: &Import) -> bool {
        let Some((last, mut qualifiers)) = import.path.split_last() else { return false };
        if let [before @ .., owner] = qualifiers
            && self.homes.contains_key(owner)
        {
            qualifiers = before;
        }
        *last == import.name && self.stays_in_file(qualifiers, &import.module)
    }

    /// The names that somewhere in the file stand for something else than the file's own item of that name.
    pub fn foreign(&self) -> impl Iterator<Item = &String> {
        self.imports.iter().filter(|one| !self.is_own(one)).map(|one| &one.name)
    }

    /// What `use` takes `name`, or everything, from.
    pub fn opened(&self, name: &str) -> BTreeSet<&String> {
        let imports = self.imports.iter().filter(|one| (one.name == name || one.name == "*") && self.is_own(one));
        imports.filter_map(|one| one.path.iter().nth_back(1)).collect()
    }

    /// Whether a test sees an item of `module`, from a child of the file's module or else from another crate.
    pub fn is_visible(&self, module: &[String], visibility: &Visibility, is_child: bool) -> bool {
        let reaches = match visibility {
            Visibility::Public(_) => true,
            Visibility::Restricted(to) if to.path.is_ident("crate") => is_child,
            Visibility::Restricted(to) if to.path.is_ident("super") => is_child && module.len() <= 1,
            _ => is_child && module.is_empty(),
        };
        reaches
            && module.split_last().is_none_or(|(_, outer)| {
                self.modules[module].as_ref().is_some_and(|own| self.is_visible(outer, own, is_child))
            })
    }

    /// The module of a type or a trait of the file, and its visibility.
    pub fn home(&self, name: &str) -> Option<&(Path, Visibility)> {
        self.homes.get(name)
    }

    /// A path that is written in `block`, as a test writes it that imports all of the file's module.
    pub fn for_tests(&self, path: &[String], block: &Block, crate_name: Option<&str>) -> Path {
        let Some((name, qualifiers)) = path.split_last() else { return Path::new() };
        let import = self.imports.iter().filter(|one| one.name == path[0] && !self.is_own(one));
        let import = import.max_by_key(|one| one.module == block.module);
        let mut path = match (import, self.home(name)) {
            (Some(import), _) => [&import.path, &path[1..]].concat(),
            (_, Some((home, _))) if self.is_local(qualifiers, block) => {
                return [home, &path[qualifiers.len()..]].concat();
            }
            _ => path.to_vec(),
        };
        match (path[0].as_str(), crate_name) {
            ("crate", Some(name)) => path[0] = name.into(),
            ("super", None) if block.module.is_empty() => path.insert(0, "super".into()),
            _ => {}
        }
        path
    }
}
