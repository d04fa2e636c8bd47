//! A character file's variables.

use crate::blackboard::{Blackboard, Scope, Type, VariableOptions};
use crate::formats::quoted;
use crate::project::decl::{At, CharacterDecl, Literal, ScopeDecl, VariableDecl};
use crate::project::document::Notes;

pub(super) fn board(decl: &CharacterDecl, notes: &mut Notes<'_>) -> Blackboard {
    let mut board = Blackboard::new();
    for (name, own) in decl.variables.iter() {
        add(
            name,
            &own.expand(|value| VariableDecl { value: Some(value), ..Default::default() }),
            &mut board,
            notes,
        );
    }
    board
}

fn add(
    name: &At<String>,
    decl: &VariableDecl,
    board: &mut Blackboard,
    notes: &mut Notes<'_>,
) -> Option<()> {
    let types = Vec::from_iter(Type::builtins());
    let ty = match &decl.ty {
        Some(ty) => types[notes.find("type", ty, types.iter().map(|it| it.name()))?],
        None => decl.value.as_ref().map_or(Type::F32, Literal::ty),
    };
    let scope = match decl.scope {
        ScopeDecl::Agent => Scope::Agent,
        ScopeDecl::Team => Scope::Team,
        ScopeDecl::Global => Scope::Global,
    };
    let refusal = |cause| format!("variable {}: {cause}", quoted(name));
    let value =
        decl.value.as_ref().and_then(|it| notes.check(name.offset, it.value(ty).map_err(refusal)));
    notes
        .check(
            name.offset,
            board.add_dynamic(
                name,
                ty,
                value.as_ref(),
                VariableOptions::default().with_scope(scope),
            ),
        )
        .map(drop)
}
