//! The attributes that are no node's own.

/// Attributes that any node may have. Files may also have `_uid` and `_fullPath`, from Groot2.
pub(crate) const COMMON_ATTRIBUTES: [&str; 15] = [
    "name",
    "_description",
    "_failureIf",
    "_successIf",
    "_skipIf",
    "_while",
    "_onSuccess",
    "_onFailure",
    "_post",
    "_onHalted",
    "_abort",
    "_score",
    "_weight",
    "_uid",
    "_fullPath",
];

/// Those of pre- and post-conditions, in the order in which they apply.
#[cfg(feature = "inspector")]
pub(crate) const CONDITION_ATTRIBUTES: &[&str] = COMMON_ATTRIBUTES.split_at(10).0.split_at(2).1;
