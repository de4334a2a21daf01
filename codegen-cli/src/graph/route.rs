//! Draws arrows through a layered layout. An arrow goes straight down or up through each layer, where it has a place of
//! its own, and moves sideways only in the gaps between layers. So it never runs through a box or another's label.

use super::layout::{Area, Point};

/// How far a loop's label is from its box.
pub const LOOP_REACH: f64 = 26.0;
/// The straight end of an arrow, which its head needs.
const HEAD: f64 = 8.0;

/// A first point, and three more for each cubic Bézier piece.
pub type Curve = Vec<Point>;

/// The boxes that an arrow joins, and its place in each layer between theirs.
pub struct Course {
    pub from: usize,
    pub to: usize,
    pub via: Vec<Point>,
}

/// A curve for each course.
pub fn curves(courses: &[Course], nodes: &[Area], labels: &[Area]) -> Vec<Curve> {
    let half_layer = |y: f64| {
        let members = nodes.iter().chain(labels).filter(|area| (area.centre.1 - y).abs() < 0.5);
        members.map(|area| area.height / 2.0).fold(0.0, f64::max)
    };
    let curve = |(number, course): (usize, &Course)| {
        let (from, to) = (nodes[course.from], nodes[course.to]);
        if course.from == course.to {
            let (side, middle, reach) = (from.bottom_right().0, from.centre.1, LOOP_REACH * 1.2);
            return vec![
                (side, middle - 6.0),
                (side + reach, middle - 20.0),
                (side + reach, middle + 20.0),
                (side, middle + 6.0),
            ];
        }
        let down = (to.centre.1 - from.centre.1).signum();
        let start = (port(courses, nodes, course.from, number), from.centre.1 + down * from.height / 2.0);
        let end = (port(courses, nodes, course.to, number), to.centre.1 - down * to.height / 2.0);
        let mut curve = vec![start];
        go_to(&mut curve, (start.0, from.centre.1 + down * half_layer(from.centre.1)));
        for &(x, y) in &course.via {
            go_to(&mut curve, (x, y - down * half_layer(y)));
            go_to(&mut curve, (x, y + down * half_layer(y)));
        }
        go_to(&mut curve, (end.0, to.centre.1 - down * (half_layer(to.centre.1) + HEAD)));
        go_to(&mut curve, end);
        curve
    };
    courses.iter().enumerate().map(curve).collect()
}

/// Adds a piece that is upright at both ends.
fn go_to(curve: &mut Curve, to: Point) {
    if let Some(&from) = curve.last().filter(|&&from| from != to) {
        let middle = from.1.midpoint(to.1);
        curve.extend([(from.0, middle), (to.0, middle), to]);
    }
}

/// Where along its top or bottom `node` meets the course with this number. The arrows of one side are spread over it
/// in the order in which they head off.
fn port(courses: &[Course], nodes: &[Area], node: usize, number: usize) -> f64 {
    let heading = |course: &Course| match (course.from == node, course.to == node) {
        (true, false) => Some(course.via.first().copied().unwrap_or(nodes[course.to].centre)),
        (false, true) => Some(course.via.last().copied().unwrap_or(nodes[course.from].centre)),
        _ => None,
    };
    let Area { centre, width, .. } = nodes[node];
    let own = heading(&courses[number]).unwrap_or(centre);
    let on_side: Vec<_> =
        courses.iter().filter_map(heading).filter(|other| (other.1 > centre.1) == (own.1 > centre.1)).collect();
    let before = on_side.iter().filter(|other| other.0 < own.0).count();
    centre.0 + (width - 8.0).max(0.0) * ((before as f64 + 0.5) / on_side.len() as f64 - 0.5)
}
