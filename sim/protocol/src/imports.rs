//! `use`: of Rust's library, of a protocol's own enums, and of a built-in protocol.

use std::sync::Arc;

use crate::declarations::instead_of;
use crate::error::{Errors, Result, refuse, unknown};
use crate::items::Items;
use crate::syntax::MODULES;
use crate::{Builtin, Source};

impl Items {
    /// `within` is the name before `tree`, unless that is one of the library's modules.
    pub fn import(
        &mut self,
        source: &Arc<Source>,
        tree: &syn::UseTree,
        within: &str,
        own_types: &[String],
        errors: &Errors,
    ) -> Result<()> {
        let is_type = |name: &str| {
            ["Message", "Port", "Option"].contains(&name)
                || own_types.iter().any(|own| own == name)
                || self.written_types.contains_key(name)
        };
        match tree {
            syn::UseTree::Path(path) => {
                let name = path.ident.to_string();
                if let Some(advice) = instead_of(&name) {
                    return refuse(source, tree, advice);
                }
                let within = if MODULES.contains(&name.as_str()) { "" } else { &name };
                self.import(source, &path.tree, within, own_types, errors)
            }
            syn::UseTree::Group(group) => (group.items.iter())
                .try_for_each(|tree| self.import(source, tree, within, own_types, errors)),
            syn::UseTree::Rename(_) => {
                refuse(source, tree, "leave out the `as`, and use its own name")
            }
            _ if is_type(within) => {
                self.opened.push(within.into());
                Ok(())
            }
            syn::UseTree::Glob(_) if within.is_empty() => Ok(()),
            syn::UseTree::Glob(_) => match Builtin::named(&within.to_lowercase().replace('_', "-"))
            {
                Some(builtin) => self.add_file(&Arc::new(builtin.source()), errors),
                None => {
                    let known = Builtin::ALL.map(|builtin| builtin.name().replace('-', "_"));
                    refuse(source, tree, unknown("protocol", within, known.iter().map(|it| &**it)))
                }
            },
            syn::UseTree::Name(syn::UseName { ident }) => {
                let name = ident.to_string();
                let is_known = MODULES.contains(&&*name)
                    || is_type(&name)
                    || self.functions.contains_key(&name);
                if within.is_empty() && is_known {
                    return Ok(());
                }
                let reason = "a protocol can import from `std::cmp` and `std::mem`, from its own \
                              enums, or all of a built-in protocol: `use stages::*;`";
                refuse(source, tree, reason)
            }
        }
    }
}
