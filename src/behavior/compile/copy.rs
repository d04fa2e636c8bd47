//! `SetBlackboard` on a type of the user's, which no script can handle.

use super::literal::pointer;
use super::lowering::Lowering;
use crate::behavior::op::Op;
use crate::behavior::tree::Literal;
use crate::blackboard::Type;

impl Lowering<'_> {
    /// `None` unless the node stores a value of the user's in a variable of that type.
    pub(super) fn set_user_type(&mut self) -> Option<Op> {
        let (key, text) = (self.node().attribute("output_key")?, self.node().attribute("value")?);
        let variable = |name| self.board.lookup(&self.resolve(name));
        let target = variable(key.trim())?;
        let ty @ Type::Other(_) = self.board.ty(target) else { return None };
        if let Some(name) = pointer(text, "value") {
            let source = variable(name).filter(|&source| self.board.ty(source) == ty)?;
            return Some(Op::Copy { source, target });
        }
        Some(match self.literal("value", text, ty) {
            Some(Literal::Bytes(bytes)) => Op::Store { bytes, target },
            // That was an error, so the tree will never run.
            _ => Op::Unset(None),
        })
    }
}
