//! Replays a path on the model's own statements. No region is consulted: the path gives only the first state, the order
//! of steps, the waits, the inputs, and which messages arrive.

use super::space::{Label, Place, Space, State};
use super::witness::Path;
use crate::engine::Via;
use crate::model::{Domain, Model};
use crate::replay::Replayed;

/// Nothing if the model has no such run.
pub fn replay<'m>(space: &Space, model: &'m Model, path: &Path<State>) -> Option<Replayed<'m>> {
    let values = (0..model.variables.len()).map(|variable| read(space, path, 0, variable)).collect::<Option<_>>()?;
    let mut run = Replayed::start(model, values)?;
    run.moments[0].observer = space.locations[path.start].watch();
    extend(space, path, &mut run).map(|()| run)
}

/// Goes on along a path that starts where the run ends.
pub fn extend(space: &Space, path: &Path<State>, run: &mut Replayed<'_>) -> Option<()> {
    let clock = space.model.variables.iter().position(|variable| variable.domain == Domain::Clock);
    for (&number, at) in path.edges.iter().zip(1..) {
        let edge = &space.graph.edges[number];
        match space.labels[number] {
            Label::Wait => {
                run.wait(read(space, path, at, clock?)?.checked_sub(run.last().values[clock?])?.try_into().ok()?)?
            }
            // That no wait leads to a step either rests on the edge.
            Label::Stop => run.stop().filter(|()| space.is_exact || clock.is_none())?,
            Label::Step(Via::Transition(transition)) => {
                let received = edge.effect.1.1.0.iter().filter(|one| !one.sends).map(|one| {
                    let (channel, messages) = &space.layout.channels[one.channel];
                    (*channel, messages[usize::from(one.letter)].clone())
                });
                run.take(transition, received.collect())?;
                if run.next_fault.is_some() {
                    break;
                }
                for &input in &space.model.inputs {
                    run.moments.last_mut()?.values[input] = read(space, path, at, input)?;
                }
            }
            Label::Step(_) => run.stutter()?,
        }
        run.moments.last_mut()?.observer = space.locations[edge.to].watch();
    }
    Some(())
}

/// A variable at one point of a path. A listed one is read only at the first.
fn read(space: &Space, path: &Path<State>, at: usize, variable: usize) -> Option<i64> {
    match space.layout.places[variable] {
        Place::Listed(place) => Some(space.locations[path.start].listed()?[place]),
        Place::Counter(dimension) => Some(path.points[at].0.coordinate(dimension)),
        Place::Clock(clock) => i64::try_from(path.points[at].1.0.zone.least(clock)).ok(),
    }
}
