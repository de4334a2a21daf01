//! Places a picture's boxes and labels from top to bottom, with dagre's layered method.

use super::picture::Picture;
use super::route::{self, Course, Curve};
use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

/// The text is set in a fixed-width font, so that its size is known without the font.
pub const FONT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 15.0;
const COLUMN_WIDTH: f64 = 0.61 * FONT_SIZE;

pub type Point = (f64, f64);

/// A box or a label.
#[derive(Clone, Copy)]
pub struct Area {
    pub centre: Point,
    pub width: f64,
    pub height: f64,
}

/// Where the parts of a picture go, in the picture's order.
pub struct Layout {
    pub nodes: Vec<Area>,
    pub labels: Vec<Area>,
    /// The picture's arrows, and then the one into the initial state.
    pub curves: Vec<Curve>,
    /// Where that one starts.
    pub start: Point,
    /// What holds them all.
    pub bounds: Area,
}

impl Area {
    /// The room for `lines`, with margins.
    pub fn of_text(lines: &[String], margins: Point) -> Area {
        let columns = lines.iter().map(|line| textwrap::core::display_width(line)).max().unwrap_or(0);
        let (width, height) = (columns as f64 * COLUMN_WIDTH, lines.len() as f64 * LINE_HEIGHT);
        Area { centre: (0.0, 0.0), width: width + 2.0 * margins.0, height: height + 2.0 * margins.1 }
    }

    pub fn top_left(self) -> Point {
        (self.centre.0 - self.width / 2.0, self.centre.1 - self.height / 2.0)
    }

    pub fn bottom_right(self) -> Point {
        (self.centre.0 + self.width / 2.0, self.centre.1 + self.height / 2.0)
    }

    fn at(self, x: Option<f64>, y: Option<f64>) -> Area {
        Area { centre: (x.unwrap_or(0.0), y.unwrap_or(0.0)), ..self }
    }

    fn around(points: impl Iterator<Item = Point>) -> Area {
        let widen =
            |(low, high): (Point, Point), (x, y): Point| ((low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)));
        let (low, high) = points.fold(((f64::MAX, f64::MAX), (f64::MIN, f64::MIN)), widen);
        Area { centre: (low.0.midpoint(high.0), low.1.midpoint(high.1)), width: high.0 - low.0, height: high.1 - low.1 }
    }
}

impl Layout {
    pub fn of(picture: &Picture) -> Layout {
        let mut nodes: Vec<_> = picture.nodes.iter().map(|node| Area::of_text(&node.lines, (14.0, 7.0))).collect();
        let mut labels: Vec<_> = picture.arrows.iter().map(|arrow| Area::of_text(&arrow.lines, (3.0, 1.0))).collect();
        let mut ends: Vec<_> = picture.arrows.iter().map(|arrow| (arrow.from, arrow.to)).collect();
        // The start is one more node, a dot, with an arrow that has no words.
        ends.push((nodes.len(), 0));
        nodes.push(Area::of_text(&[], (1.0, 1.0)));
        labels.push(Area::of_text(&[], (0.0, 0.0)));
        let courses = arrange(&mut nodes, &mut labels, &ends);
        let curves = route::curves(&courses, &nodes, &labels);
        let corners = nodes.iter().chain(&labels).flat_map(|area| [area.top_left(), area.bottom_right()]);
        let bounds = Area::around(corners.chain(curves.iter().flatten().copied()));
        let start = nodes.pop().map_or(bounds.centre, |dot| dot.centre);
        Layout { nodes, labels, curves, start, bounds }
    }
}

/// Moves the boxes and the labels to their places, and says which way each arrow goes between them.
fn arrange(nodes: &mut [Area], labels: &mut [Area], ends: &[(usize, usize)]) -> Vec<Course> {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    // dagre breaks cycles in the order of the nodes, so the start goes first.
    for number in (0..nodes.len()).cycle().skip(nodes.len() - 1).take(nodes.len()) {
        let Area { width, height, .. } = nodes[number];
        graph.set_node(number.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for (&(from, to), &Area { width, height, .. }) in ends.iter().zip(&*labels) {
        let room = EdgeLabel { width, height, labelpos: LabelPos::Center, ..EdgeLabel::default() };
        graph.set_edge(from.to_string(), to.to_string(), Some(room), None);
    }
    // The more arrows cross a gap between layers, the more height they need to stay apart.
    let busiest =
        (0..nodes.len()).map(|node| ends.iter().filter(|&&(from, to)| (from == node) != (to == node)).count()).max();
    let ranksep = (busiest.unwrap_or(0) as f64 * 16.0).clamp(56.0, 200.0);
    dagre::layout(&mut graph, Some(LayoutOptions { nodesep: 44.0, edgesep: 16.0, ranksep, ..Default::default() }));
    for (number, area) in nodes.iter_mut().enumerate() {
        *area = graph.node(&number.to_string()).map_or(*area, |node| area.at(node.x, node.y));
    }
    let course = |(&(from, to), label): (&(usize, usize), &mut Area)| {
        let mut via = Vec::new();
        if from == to {
            // dagre has left room for it to the right of the box.
            label.centre = (nodes[from].bottom_right().0 + route::LOOP_REACH + label.width / 2.0, nodes[from].centre.1);
        } else if let Some(edge) = graph.edge(&from.to_string(), &to.to_string(), None) {
            let inner = edge.points.iter().take(edge.points.len().saturating_sub(1)).skip(1);
            via.extend(inner.map(|point| (point.x, point.y)));
            *label = label.at(edge.x.or(nodes[from].centre.0.into()), edge.y.or(nodes[from].centre.1.into()));
        }
        Course { from, to, via }
    };
    ends.iter().zip(labels).map(course).collect()
}
