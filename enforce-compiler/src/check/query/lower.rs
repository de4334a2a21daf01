//! Writes claims down as operations and updates, for each event.
//!
//! A tree is cheap to search only by its first variables. So a memory gets one table for each order in which it is
//! searched, as a database has several indexes.

use super::{Argument, Claim, Claims, Memory, Node, Obstacle};
use crate::collections::{Gather, Interner, Map, Order, PushAll, Set};
use crate::limits;
use crate::plan::{Ages, Query, Type};
use enforce_runtime::relations::{Case, List, Operation, Reading, Root, Source, Table, Update};
use enforce_runtime::zone::members;

struct Writer<'c> {
    claims: &'c mut Claims,
    query: Query,
    operations: Interner<Operation>,
    lists: Map<Vec<(u8, Source)>, List>,
    orders: Interner<Vec<u8>>,
    /// For each table, its memory and the order of its variables.
    indexes: Vec<(Memory, Vec<u8>)>,
    /// For each event, the claims as they are at its steps.
    at_event: Vec<Map<Claim, Claim>>,
}

impl Claims {
    /// The program of `closed`. `open` is the same with the outer variables free.
    pub fn plan(&mut self, [closed, open]: [Claim; 2], events: usize) -> Result<Query, Obstacle> {
        let breaches = [closed, open].map(|claim| self.not(claim));
        let mut writer = Writer {
            claims: self,
            query: Query::default(),
            operations: Interner::default(),
            lists: Map::default(),
            orders: Interner::default(),
            indexes: Vec::new(),
            at_event: vec![Map::default(); events],
        };
        let roots = (0..events).map(|event| writer.judgement(breaches, event)).gather::<Result<Vec<_>, _>>()?;
        let (mut updates, mut table) = (vec![Vec::new(); events], 0);
        while table < writer.indexes.len() {
            for (event, updates) in updates.iter_mut().enumerate() {
                writer.updates(table, event, updates)?;
            }
            table += 1;
        }
        for ([breach, witnesses], updates) in roots.into_iter().zip(updates) {
            let start = writer.query.updates.len() as u32;
            writer.query.cases.push(Case { breach, witnesses, updates: (start, start + updates.len() as u32) });
            writer.query.updates.push_all(updates);
        }
        writer.finish()
    }
}

fn size(ty: Type) -> u64 {
    match ty {
        Type::Bool => 2,
        Type::Int(integer) if integer.bits < 64 => 1 << integer.bits,
        _ => u64::MAX,
    }
}

impl Writer<'_> {
    fn finish(self) -> Result<Query, Obstacle> {
        let Writer { claims, query, operations, orders, .. } = self;
        let gaps = operations.iter().filter_map(|one| if let Operation::Gap(ages) = one { Some(*ages) } else { None });
        let query = Query {
            names: claims.variables.iter().map(|(name, _)| name.clone()).gather(),
            sizes: claims.variables.iter().map(|&(_, ty)| size(ty)).gather(),
            givens: claims.givens.to_vec(),
            tests: claims.tests.to_vec(),
            can_fault: claims.tests.iter().any(|(term, _)| term.can_fault()),
            reach: gaps.clone().map(|ages| ages.to).max(),
            is_timed: gaps.chain(query.tables.iter().map(|table| table.ages)).any(|ages| ages != Ages::ALL),
            operations: operations.to_vec(),
            ranks: orders.concat(),
            ..query
        };
        if claims.is_spent() { Err(Obstacle::TooLarge) } else { Ok(query) }
    }

    fn specialise(&mut self, claim: Claim, event: usize) -> Claim {
        self.claims.at_event(claim, event, &mut self.at_event[event])
    }

    fn judgement(&mut self, breaches: [Claim; 2], event: usize) -> Result<[Root; 2], Obstacle> {
        let [closed, open] = breaches.map(|breach| self.specialise(breach, event));
        let closed = self.claims.bind(closed)?;
        let ranks = self.ranks(closed, &[]);
        let open = if self.claims.is(closed, false) { closed } else { self.claims.bind(open).unwrap_or(closed) };
        Ok([self.root(closed, &ranks)?, self.root(open, &ranks)?])
    }

    /// First the losses and then the gains of one table at one event.
    fn updates(&mut self, table: usize, event: usize, updates: &mut Vec<Update>) -> Result<(), Obstacle> {
        let (memory, order) = self.indexes[table].clone();
        let lost = self.claims.not(memory.keeps);
        for (claim, adds) in [(lost, false), (memory.adds, true)] {
            let claim = self.specialise(claim, event);
            for way in self.claims.operands(claim, false) {
                let (mut fixed, mut rest) = self.claims.fix(way);
                fixed.order_by_key(|(variable, _)| order.iter().position(|column| column == variable));
                let depth = fixed.iter().zip(&order).take_while(|((variable, _), column)| variable == *column).count();
                let summary = self.claims.of(rest);
                // Only what the table holds can be lost, and another order may find that without a scan.
                if !adds && (depth < fixed.len() || summary.compared != 0 || summary.has_past && summary.free != 0) {
                    let held = self.claims.past(memory, fixed.clone(), Some(Reading::Ever));
                    rest = self.claims.and(vec![held, rest]);
                }
                let rest = self.claims.bind(rest)?;
                let region = self.claims.with_points(rest, &fixed[depth..]);
                if !self.claims.is(region, false) {
                    let (path, ranks) = (self.list(&fixed[..depth]), self.ranks(region, &order));
                    updates.push(Update { table: table as u32, adds, path, region: self.root(region, &ranks)? });
                }
            }
        }
        Ok(())
    }

    /// An order that starts with `first`, and goes on with the variables that join the most tables.
    fn ranks(&self, claim: Claim, first: &[u8]) -> Vec<u8> {
        let (mut joins, mut seen, mut pending) = (vec![0; self.claims.variables.len()], Set::default(), vec![claim]);
        while let Some(part) = pending.pop() {
            match self.claims.node(part) {
                _ if !seen.insert(part) => {}
                Node::Past(..) => members(self.claims.of(part).free).for_each(|variable| joins[variable] += 1),
                Node::Not(inner) | Node::Exists(_, inner) => pending.push(inner),
                Node::And(all) | Node::Or(all) => pending.push_all(all),
                Node::Each(_, among, body) => pending.push_all([among, body]),
                _ => {}
            }
        }
        let (mut order, mut ranks) = (Vec::from_iter(0..joins.len() as u8), vec![0; joins.len()]);
        order.order_by_key(|variable| {
            (first.iter().position(|one| one == variable).unwrap_or(first.len()), -joins[usize::from(*variable)])
        });
        for (variable, rank) in order.into_iter().zip(0..) {
            ranks[usize::from(variable)] = rank;
        }
        ranks
    }

    fn root(&mut self, claim: Claim, ranks: &[u8]) -> Result<Root, Obstacle> {
        Ok(Root {
            operation: self.operation(claim, ranks)?,
            ranks: (self.orders.intern(ranks.into()) * ranks.len()) as u32,
        })
    }

    fn list(&mut self, bindings: &[(u8, Source)]) -> List {
        *self.lists.or_insert_with(bindings.into(), || {
            self.query.bindings.extend_from_slice(bindings);
            ((self.query.bindings.len() - bindings.len()) as u32, self.query.bindings.len() as u32)
        })
    }

    fn operation(&mut self, claim: Claim, ranks: &[u8]) -> Result<u32, Obstacle> {
        self.claims.work += 1;
        let known = |argument| match argument {
            Argument::Known(source) => source,
            Argument::Free(_) => unreachable!("the claim is bound"),
        };
        let operation = match self.claims.node(claim) {
            _ if self.claims.is_spent() || self.indexes.len() > limits::TABLES => return Err(Obstacle::TooLarge),
            Node::Constant(value) => Operation::Constant(value),
            Node::Gap(ages) => Operation::Gap(ages),
            Node::Test(test, arguments) => Operation::Test(
                test as u32,
                self.list(&arguments.into_iter().map(|one| (0, known(one))).gather::<Vec<_>>()),
            ),
            Node::Same(Argument::Free(variable), other) => Operation::Point(variable, known(other)),
            Node::Same(one, other) => Operation::Same(known(one), known(other)),
            Node::Past(memory, fixed, Some(reading)) => self.read(memory, fixed, reading, ranks),
            Node::Not(inner) => Operation::Not(self.operation(inner, ranks)?),
            Node::And(all) => return self.chain(&all, Operation::And, ranks),
            Node::Or(any) => return self.chain(&any, Operation::Or, ranks),
            Node::Each(variable, among, body) => self.each(variable, [among, body], true, ranks)?,
            Node::Exists(variable, inner) => match self.claims.node(inner) {
                Node::Each(own, among, body) if own == variable => self.each(own, [among, body], false, ranks)?,
                _ => Operation::Exists(variable, self.operation(inner, ranks)?),
            },
            Node::Events(_) | Node::Past(.., None) => unreachable!("the claim is about one event"),
        };
        Ok(self.operations.intern(operation) as u32)
    }

    /// As a balanced tree, since the runtime recurses over it.
    fn chain(&mut self, all: &[Claim], join: fn(u32, u32) -> Operation, ranks: &[u8]) -> Result<u32, Obstacle> {
        if let [only] = all {
            return self.operation(*only, ranks);
        }
        let (front, back) = all.split_at(all.len() / 2);
        let operation = join(self.chain(front, join, ranks)?, self.chain(back, join, ranks)?);
        Ok(self.operations.intern(operation) as u32)
    }

    fn each(
        &mut self,
        variable: u8,
        [among, body]: [Claim; 2],
        keeps: bool,
        ranks: &[u8],
    ) -> Result<Operation, Obstacle> {
        Ok(Operation::Each {
            variable,
            among: self.operation(among, ranks)?,
            body: self.operation(body, ranks)?,
            keeps,
        })
    }

    /// Reads a table that starts with the `fixed` variables, and has the others in the order of `ranks`.
    fn read(&mut self, memory: Memory, mut fixed: Vec<(u8, Source)>, reading: Reading, ranks: &[u8]) -> Operation {
        let columns = members(self.claims.columns(memory)).map(|column| column as u8);
        let (mut order, mut free): (Vec<_>, Vec<_>) =
            columns.partition(|column| fixed.iter().any(|one| one.0 == *column));
        free.order_by_key(|&variable| ranks[usize::from(variable)]);
        let table = self.indexes.iter().position(|index| index.0 == memory && index.1.ends_with(&free));
        let table = table.unwrap_or_else(|| {
            // A loss that fixes only some variables is then one removal.
            let lost = self.claims.not(memory.keeps);
            order.order_by_key(|variable| self.claims.of(lost).finite >> variable & 1 == 0);
            self.indexes.push((memory, [order, free].concat()));
            self.query.tables.push(Table { ages: memory.ages, is_read_late: false });
            self.indexes.len() - 1
        });
        self.query.tables[table].is_read_late |= reading == Reading::Before;
        fixed.order_by_key(|(variable, _)| self.indexes[table].1.iter().position(|column| column == variable));
        Operation::Read(table as u32, reading, self.list(&fixed))
    }
}
