//! Which assets need which.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;

/// Assets of any kind, known by a key such as a path, and what each needs loaded before it.
///
/// ```
/// use phalanx::formats::DependencyGraph;
///
/// let mut assets = DependencyGraph::new();
/// assets.add_dependency("level", "guard");
/// assets.add_dependency("guard", "rig");
/// assets.add_dependency("level", "sky");
/// assert_eq!(assets.order()?, [&"rig", &"guard", &"sky", &"level"]);
/// assert_eq!(assets.dependents("rig"), [&"guard", &"level"]);
/// # Ok::<(), phalanx::formats::CycleError<&str>>(())
/// ```
#[derive(Clone, Debug)]
pub struct DependencyGraph<K> {
    keys: Vec<K>,
    indices: BTreeMap<K, usize>,
    needs: Vec<Vec<usize>>,
}

impl<K> Default for DependencyGraph<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), indices: BTreeMap::new(), needs: Vec::new() }
    }
}

impl<K: Ord + Clone> DependencyGraph<K> {
    /// No assets.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an asset, unless it is there.
    pub fn add(&mut self, asset: K) {
        self.index(asset);
    }

    /// Says that `asset` needs `dependency`, and adds either if it is new.
    pub fn add_dependency(&mut self, asset: K, dependency: K) {
        let (asset, dependency) = (self.index(asset), self.index(dependency));
        self.needs[asset].push(dependency);
    }

    /// Forgets what an asset needs, as before it is read again.
    pub fn clear_dependencies<Q: Ord + ?Sized>(&mut self, asset: &Q)
    where
        K: Borrow<Q>,
    {
        if let Some(&asset) = self.indices.get(asset) {
            self.needs[asset].clear();
        }
    }

    /// Every asset once, each after all that it needs. The same calls give the same order.
    ///
    /// # Errors
    /// Some need each other.
    pub fn order(&self) -> Result<Vec<&K>, CycleError<K>> {
        let (order, cycle) = self.sort();
        cycle.map_or_else(|| Ok(order.into_iter().map(|asset| &self.keys[asset]).collect()), Err)
    }

    /// The other assets that need `changed`, directly or not, in the order to load them again.
    pub fn dependents<Q: Ord + ?Sized>(&self, changed: &Q) -> Vec<&K>
    where
        K: Borrow<Q>,
    {
        let Some(&changed) = self.indices.get(changed) else { return Vec::new() };
        let mut needed_by = vec![Vec::new(); self.keys.len()];
        for (asset, needs) in self.needs.iter().enumerate() {
            needs.iter().for_each(|&dependency| needed_by[dependency].push(asset));
        }
        let mut stale = vec![false; self.keys.len()];
        let mut pending = vec![changed];
        while let Some(asset) = pending.pop() {
            if !std::mem::replace(&mut stale[asset], true) {
                pending.extend(&needed_by[asset]);
            }
        }
        let order = self.sort().0.into_iter();
        order.filter(|&asset| stale[asset] && asset != changed).map(|i| &self.keys[i]).collect()
    }

    fn index(&mut self, asset: K) -> usize {
        *self.indices.entry(asset).or_insert_with_key(|asset| {
            self.keys.push(asset.clone());
            self.needs.push(Vec::new());
            self.keys.len() - 1
        })
    }

    /// Every asset, by the order in which they were added, as if the edges that close cycles were
    /// not there; and the first cycle.
    pub(super) fn sort(&self) -> (Vec<usize>, Option<CycleError<K>>) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Unseen,
            OnPath,
            Done,
        }
        let mut visits = vec![Visit::Unseen; self.keys.len()];
        let (mut order, mut cycle, mut path) = (Vec::new(), None, Vec::new());
        for start in 0..self.keys.len() {
            if visits[start] == Visit::Unseen {
                path.push((start, self.needs[start].iter()));
            }
            while let Some((asset, needs)) = path.last_mut() {
                visits[*asset] = Visit::OnPath;
                match needs.next().map(|&next| (next, visits[next])) {
                    Some((next, Visit::Unseen)) => path.push((next, self.needs[next].iter())),
                    Some((next, Visit::OnPath)) if cycle.is_none() => {
                        let members = path.iter().map(|step| step.0).skip_while(|&i| i != next);
                        cycle = Some(CycleError(members.map(|i| self.keys[i].clone()).collect()));
                    }
                    Some(_) => {}
                    None => {
                        visits[*asset] = Visit::Done;
                        order.push(*asset);
                        path.pop();
                    }
                }
            }
        }
        (order, cycle)
    }
}

/// Assets need each other, so none of them can be loaded first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CycleError<K>(Vec<K>);

impl<K> CycleError<K> {
    /// Each needs the next, and the last needs the first.
    pub fn members(&self) -> &[K] {
        &self.0
    }
}

impl<K: fmt::Debug> fmt::Display for CycleError<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("these depend on each other: ")?;
        self.0.iter().try_for_each(|member| write!(f, "{member:?} -> "))?;
        write!(f, "{:?}", self.0[0])
    }
}

impl<K: fmt::Debug> std::error::Error for CycleError<K> {}
