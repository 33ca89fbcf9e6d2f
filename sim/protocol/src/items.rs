//! The top level of a protocol: its attributes, imports, types, constants and functions.

use std::collections::BTreeMap;
use std::sync::Arc;

use syn::visit::Visit;

use crate::declarations::{self, Types};
use crate::error::{Errors, Result, refuse};
use crate::signed::SignedType;
use crate::syntax::{Defined, path_text};
use crate::types::Type;
use crate::{Builtin, MessageLayout, Source, parse};

/// Attributes that change nothing in what a program does.
const HARMLESS: [&str; 9] =
    ["doc", "derive", "allow", "warn", "expect", "deny", "inline", "must_use", "repr"];

pub(crate) struct Function {
    /// The type in whose `impl` it stands.
    pub owner: Option<String>,
    pub signature: syn::Signature,
    pub body: syn::Block,
}

pub(crate) struct Items {
    pub source: Arc<Source>,
    pub prelude: Arc<Source>,
    /// Those of an `impl` go by `Type::name`.
    pub functions: BTreeMap<String, Defined<Function>>,
    pub constants: BTreeMap<String, Defined<syn::ItemConst>>,
    pub types: Types,
    /// The enums that a `use` has opened, whose kinds come first among those of one name.
    pub opened: Vec<String>,
    pub layout: MessageLayout,
    pub oriented: bool,
    pub unordered: bool,
    pub anonymous: bool,
    pub signed: Option<SignedType>,
    pub written_types: BTreeMap<String, Defined<syn::Item>>,
}

impl Items {
    /// The items of a file, over those that it imports, over the prelude's.
    pub fn collect(source: &Arc<Source>, errors: &Errors) -> Result<Self> {
        let mut items = Self {
            source: source.clone(),
            prelude: Arc::new(Builtin::PRELUDE.source()),
            functions: BTreeMap::new(),
            constants: BTreeMap::new(),
            types: Types::default(),
            opened: Vec::new(),
            layout: MessageLayout { kinds: Vec::new() },
            oriented: false,
            unordered: false,
            anonymous: false,
            signed: None,
            written_types: BTreeMap::new(),
        };
        items.add_file(&items.prelude.clone(), errors)?;
        items.add_file(source, errors)?;
        items.types = Types::declare(&items.written_types, errors);
        match declarations::layout(items.message()) {
            Ok(layout) => items.layout = layout,
            Err(reason) => {
                let Defined { source, item } = &items.written_types["Message"];
                errors.or(refuse(source, name_of_type(item).expect("it is a type"), reason), ());
            }
        }
        Ok(items)
    }

    pub fn message(&self) -> &Type {
        &self.types.named["Message"]
    }

    pub fn add_file(&mut self, source: &Arc<Source>, errors: &Errors) -> Result<()> {
        let mut file = parse::file(source, errors)?;
        file.items.retain(|item| !is_for_tests(item));
        let mut survey = Survey::default();
        file.items.iter().for_each(|item| survey.visit_item(item));
        if Arc::ptr_eq(source, &self.source) {
            self.signed = SignedType::first_in(source, &file.items);
        }
        for attribute in survey.attributes.into_iter().filter(|it| !is_harmless(it)) {
            let reason = "this attribute has no meaning here; the protocol's own, such as \
                          `#![oriented]`, go at the top of the file, with the `!`";
            errors.or(refuse(source, attribute, reason), ());
        }
        let own_types: Vec<_> =
            file.items.iter().filter_map(name_of_type).map(ToString::to_string).collect();
        for import in survey.imports {
            let imported = self.import(source, &import.tree, "", &own_types, errors);
            errors.or(imported, ());
        }
        for attribute in file.attrs.iter().filter(|it| !is_harmless(it)) {
            errors.or(self.add_attribute(source, attribute), ());
        }
        for item in file.items {
            errors.or(self.add_item(source, item), ());
        }
        Ok(())
    }

    fn add_attribute(&mut self, source: &Arc<Source>, attribute: &syn::Attribute) -> Result<()> {
        match path_text(attribute.path()).as_str() {
            "oriented" => self.oriented = true,
            "unordered" => self.unordered = true,
            "anonymous" => self.anonymous = true,
            _ => {
                let reason =
                    "the attributes are `#![oriented]`, `#![unordered]` and `#![anonymous]`";
                return refuse(source, attribute, reason);
            }
        }
        Ok(())
    }

    fn add_item(&mut self, source: &Arc<Source>, item: syn::Item) -> Result<()> {
        if let Some(name) = name_of_type(&item).cloned() {
            if ["Option", "Port", "bool"].iter().any(|own| name == own) || name == "Word" {
                return refuse(source, &name, format!("`{name}` is built in; leave this out"));
            }
            let earlier = self.written_types.get(&name.to_string());
            if earlier.is_some_and(|it| !Arc::ptr_eq(&it.source, &self.prelude)) {
                return refuse(source, &name, format!("`{name}` is declared twice"));
            }
            return define(&mut self.written_types, source, None, &name, item);
        }
        match item {
            syn::Item::Use(_) => Ok(()),
            syn::Item::Fn(item) => self.add_function(source, None, item.sig, *item.block),
            syn::Item::Const(item) => {
                define(&mut self.constants, source, None, &item.ident.clone(), item)
            }
            syn::Item::Impl(syn::ItemImpl { trait_: None, ref self_ty, ref items, .. })
                if let syn::Type::Path(owner) = &**self_ty =>
            {
                let owner = path_text(&owner.path);
                items.iter().cloned().try_for_each(|item| match item {
                    syn::ImplItem::Fn(item) => {
                        self.add_function(source, Some(&owner), item.sig, item.block)
                    }
                    other => {
                        refuse(source, &other, "an `impl` holds only functions; move this out")
                    }
                })
            }
            syn::Item::Static(_) => {
                refuse(source, &item, "nodes share nothing; use a `const`, or a variable in `main`")
            }
            syn::Item::Impl(_) | syn::Item::Trait(_) => refuse(
                source,
                &item,
                "there are no traits; every type can be copied, compared and printed, so use a \
                 plain `impl`",
            ),
            other => refuse(
                source,
                &other,
                "a protocol is one file of functions, constants, types and imports",
            ),
        }
    }

    fn add_function(
        &mut self,
        source: &Arc<Source>,
        owner: Option<&str>,
        signature: syn::Signature,
        body: syn::Block,
    ) -> Result<()> {
        let name = signature.ident.clone();
        let function = Function { owner: owner.map(String::from), signature, body };
        define(&mut self.functions, source, owner, &name, function)
    }
}

/// What is found at any depth of a file.
#[derive(Default)]
struct Survey<'a> {
    attributes: Vec<&'a syn::Attribute>,
    imports: Vec<&'a syn::ItemUse>,
}

impl<'a> Visit<'a> for Survey<'a> {
    fn visit_attribute(&mut self, attribute: &'a syn::Attribute) {
        self.attributes.push(attribute);
    }

    fn visit_item_use(&mut self, import: &'a syn::ItemUse) {
        self.attributes.extend(&import.attrs);
        self.imports.push(import);
    }
}

/// The first attribute among some syntax that would change its meaning, as `#[cfg]` does.
pub(crate) fn meaningful_attribute(expr: &syn::Expr) -> Option<&syn::Attribute> {
    let mut survey = Survey::default();
    survey.visit_expr(expr);
    survey.attributes.into_iter().find(|it| !is_harmless(it))
}

fn is_harmless(attribute: &syn::Attribute) -> bool {
    HARMLESS.iter().any(|name| attribute.path().is_ident(name))
}

/// Whether Rust leaves the item out of all but a test build.
fn is_for_tests(item: &syn::Item) -> bool {
    let (syn::Item::Mod(syn::ItemMod { attrs, .. }) | syn::Item::Fn(syn::ItemFn { attrs, .. })) =
        item
    else {
        return false;
    };
    attrs.iter().any(|attribute| match &attribute.meta {
        syn::Meta::List(list) => list.path.is_ident("cfg") && list.tokens.to_string() == "test",
        other => other.path().is_ident("test"),
    })
}

fn name_of_type(item: &syn::Item) -> Option<&syn::Ident> {
    match item {
        syn::Item::Struct(item) => Some(&item.ident),
        syn::Item::Enum(item) => Some(&item.ident),
        syn::Item::Type(item) => Some(&item.ident),
        _ => None,
    }
}

/// Adds a definition, which hides one from another file.
fn define<T>(
    table: &mut BTreeMap<String, Defined<T>>,
    source: &Arc<Source>,
    owner: Option<&str>,
    name: &syn::Ident,
    item: T,
) -> Result<()> {
    let key = owner.map_or_else(|| name.to_string(), |owner| format!("{owner}::{name}"));
    match table.insert(key, Defined { source: source.clone(), item }) {
        Some(earlier) if Arc::ptr_eq(&earlier.source, source) => {
            refuse(source, name, format!("`{name}` is defined twice"))
        }
        _ => Ok(()),
    }
}
