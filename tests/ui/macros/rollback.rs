use enforce::{Monitor, Refused, property};

enforce::spec! {
    property Named { event begin, commit; match (begin commit)*; enforce rollback 2; }
}

#[property(Static { match (begin commit)*; enforce rollback 2; })]
mod database {
    pub fn begin() {}
    pub fn commit() {}
}

#[derive(Clone)]
struct Draft {
    monitor: Monitor<Borrowed>,
}

#[property(Borrowed { match (begin commit)*; enforce rollback 2; })]
#[property(Second { match (begin commit)*; enforce rollback 2; }, at = self.second)]
#[property(Zero { match (begin commit)*; enforce rollback 0; })]
#[property(Forced { uncontrollable event commit; match (begin | commit commit)*; enforce rollback 2; })]
impl Draft {
    fn begin(&self) {}
    fn commit(self) {}
}

struct Unique {
    monitor: Monitor<Copied>,
}

#[property(Copied { match (flip flip)*; enforce rollback 2; })]
impl Unique {
    fn flip(&mut self) -> Result<(), Refused> {
        Ok(())
    }
}

fn main() {}
