//! Riders and attachments in a snapshot.

use std::collections::BTreeMap;

use super::LoadReport;
use crate::Handle;
use crate::animation::{Crowd, SocketId};
use crate::scene::SceneNode;
use crate::snapshot::{Fit, Persist, Section, SnapshotError, Writer};
use crate::world::World;
use crate::world::attachments::Attachments;
use crate::world::riders::Riders;

/// Each rider or attached node, with the character that holds it and that one's socket, unless the
/// socket or the kind is gone.
pub(super) type Held<T> = Vec<(T, Handle, Option<SocketId>)>;

/// By a kind's saved number, the id that each of its saved sockets has now.
pub(super) type Sockets = Vec<Vec<Option<SocketId>>>;

pub(super) fn find_sockets(
    kind: Section<'_>,
    crowd: Option<&Crowd>,
    fit: &Fit,
) -> Result<Vec<Option<SocketId>>, SnapshotError> {
    let find = |name| match crowd.map(|crowd| crowd.find_socket(name)).transpose() {
        Err(cause) if fit.exact => Err(kind.other_assets(cause)),
        found => Ok(found.ok().flatten()),
    };
    kind.field("sockets")?.texts()?.map(find).collect()
}

/// What is tied to the dead was ignored in the world that was saved, so it is left out.
impl<N, X> World<N, X> {
    pub(super) fn seat_riders(&mut self, seats: Held<Handle>, report: &LoadReport) {
        for (rider, mount, socket) in seats {
            let (rider, mount) = (report.handle(rider), report.handle(mount));
            match socket {
                Some(socket) if self.contains(rider) && self.contains(mount) => {
                    self.riders.seat(rider, mount, socket)
                }
                Some(_) => {}
                None => self.stand_upright(rider),
            }
        }
    }

    pub(super) fn anchor(&mut self, scene: usize, anchors: Held<SceneNode>, report: &LoadReport) {
        for (node, holder, socket) in anchors {
            let holder = report.handle(holder);
            let is_alive = self.contains(holder);
            let Attachments { scene, anchors, .. } = &mut self.attachments[scene];
            match socket {
                Some(socket) if is_alive && scene.contains(node) => {
                    anchors.insert(holder, node.index(), (node, socket))
                }
                Some(_) => {}
                // It is refused only if it went with another.
                None => _ = scene.remove(node),
            }
        }
    }
}

impl Riders {
    pub(super) fn save(&self, out: &mut Writer<'_>) {
        out.handles(self.seats.keys().copied());
        out.owned().column("mount", self.seats.values().map(|(mount, _)| [mount.to_bits()]));
        out.owned()
            .column("socket", self.seats.values().map(|(_, socket)| [socket.index() as u16]));
    }
}

impl Attachments {
    pub(super) fn save(&self, out: &mut Writer<'_>) {
        let anchors = self.anchors.iter().filter(|&(_, (node, _))| self.scene.contains(node));
        out.section("attachments", |out| {
            out.handles(anchors.clone().map(|(character, _)| character));
            out.owned().column("node", anchors.clone().map(|(_, (node, _))| [node.to_bits()]));
            out.owned().column("socket", anchors.map(|(_, (_, socket))| [socket.index() as u16]));
        });
        out.section("nodes", |out| self.scene.save(out));
    }
}

pub(super) fn seats(from: Section<'_>, sockets: &Sockets) -> Result<Held<Handle>, SnapshotError> {
    let riders = from.handles()?;
    let mounts = from.column("mount", riders.len())?.iter().map(|[bits]| Handle::from_bits(bits));
    let seats = on_sockets(from, riders.zip(mounts), sockets)?;
    check_no_circle(from, &seats)?;
    Ok(seats)
}

pub(super) fn anchors(
    scene: Section<'_>,
    sockets: &Sockets,
) -> Result<Held<SceneNode>, SnapshotError> {
    let from = scene.section("attachments")?;
    let characters = from.handles()?;
    let nodes =
        from.column("node", characters.len())?.iter().map(|[bits]| SceneNode::from_bits(bits));
    on_sockets(from, nodes.zip(characters), sockets)
}

fn on_sockets<T>(
    from: Section<'_>,
    held: impl ExactSizeIterator<Item = (T, Handle)>,
    sockets: &Sockets,
) -> Result<Held<T>, SnapshotError> {
    let mut found = Vec::with_capacity(held.len());
    for ([saved], (thing, holder)) in from.column::<u16, 1>("socket", held.len())?.iter().zip(held)
    {
        let socket =
            sockets.get(usize::from(holder.family())).and_then(|ids| ids.get(usize::from(saved)));
        found.push((
            thing,
            holder,
            *socket.ok_or_else(|| from.malformed("a socket is not listed"))?,
        ));
    }
    Ok(found)
}

/// Follows each rider down, and takes the way that it went out of the map, so the cost is linear.
fn check_no_circle(from: Section<'_>, seats: &Held<Handle>) -> Result<(), SnapshotError> {
    let mut mounts: BTreeMap<_, _> =
        seats.iter().map(|&(rider, mount, _)| (rider, mount)).collect();
    let mut way = Vec::new();
    while let Some(mut rider) = mounts.keys().next().copied() {
        way.clear();
        while let Some(mount) = mounts.remove(&rider) {
            way.push(std::mem::replace(&mut rider, mount));
        }
        if way.contains(&rider) {
            return Err(from.malformed(format!("{rider:?} rides on itself")));
        }
    }
    Ok(())
}
