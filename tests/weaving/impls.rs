//! `#[property]` on impl blocks of every shape.

use crate::support::{block_on, pause, violations};
use enforce::{Monitor, Verdict, property};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;

struct Buffer<'a, T, const N: usize> {
    items: &'a mut [T; N],
    monitor: Monitor<Borrowing>,
}

#[property(Borrowing { match (get.ok | get.err | all.done)* seal?; })]
impl<'a, T, const N: usize> Buffer<'a, T, N>
where
    T: Copy,
{
    const FIRST: usize = 0;

    fn get(&mut self, place: usize) -> Result<&mut T, usize> {
        self.items.get_mut(Self::FIRST + place).ok_or(place)
    }
    fn all(&mut self) -> impl Iterator<Item = T> + use<'_, 'a, T, N> {
        self.items.iter().copied()
    }
    fn seal(&self) -> &[T] {
        self.items
    }
}

#[test]
fn a_generic_type_can_return_borrows_of_itself() {
    let mut buffer = Buffer { items: &mut [1, 2], monitor: Monitor::new() };
    let steps = violations(|| {
        *buffer.get(1).unwrap() = 5;
        assert_eq!(buffer.all().sum::<u8>(), 6);
        assert_eq!(buffer.seal(), [1, 5]);
        assert_eq!(buffer.get(2), Err(2));
    });
    assert_eq!(steps, ["get.err"]);
}

#[test]
fn a_trait_impl_takes_a_property() {
    struct Flaky(u8, Monitor<Fused>);
    #[property(Fused { event next.done(some: bool = { ret.is_some() }); never [!some] [some]; }, at = self.1)]
    impl Iterator for Flaky {
        type Item = u8;

        fn next(&mut self) -> Option<u8> {
            self.0 += 1;
            (self.0 != 2).then_some(self.0)
        }
    }
    let mut flaky = Flaky(0, Monitor::new());
    let steps = violations(|| assert_eq!([(); 3].map(|()| flaky.next()), [Some(1), None, Some(3)]));
    assert_eq!(steps, ["next.done some=true"]);
}

mod device {
    use enforce::{Monitor, property};

    #[derive(Default)]
    pub struct Checks {
        pub power: Monitor<Power>,
    }

    #[derive(Default)]
    pub struct Device {
        pub checks: Box<Checks>,
        pub(super) rate: Monitor<Rate>,
    }

    #[property(pub Power { match (on read* off)*; }, at = self.checks.power)]
    #[property(pub(super) Rate { never read read; event off; }, at = self.rate,)]
    impl Device {
        pub fn on(&mut self) {}
        pub fn read(&mut self) {}
        pub fn off(&mut self) {}
    }
}

#[test]
fn a_type_can_have_several_properties_each_with_its_field_and_visibility() {
    let mut device = device::Device::default();
    device.on();
    device.read();
    assert_eq!(violations(|| device.read()), ["read"]);
    let (power, rate): (&Monitor<device::Power>, &Monitor<device::Rate>) = (&device.checks.power, &device.rate);
    assert_eq!((power.verdict(), rate.verdict()), (Verdict::Pending, Verdict::Violated));
    device.off();
}

#[derive(Default)]
struct File {
    size: u32,
    monitor: Monitor<Closed>,
}

fn block() -> u32 {
    512
}

#[property(Closed {
    event open.ok(size: u32 = { self.size / self::block() }), create.done, shared, fetch.ok;
    match ([open.ok && size < 2] | create.done | shared | fetch.ok) (close.ok | close.err | boxed | counted.done | pinned.done);
})]
impl File {
    fn open(size: u32) -> Result<Self, ()> {
        if size == 0 { Err(()) } else { Ok(File { size, monitor: Monitor::new() }) }
    }
    fn create() -> Option<Box<File>> {
        Some(Box::default())
    }
    fn shared() -> Arc<Self> {
        Arc::default()
    }
    async fn fetch() -> Result<Rc<Self>, ()> {
        pause().await;
        Ok(Rc::default())
    }
    fn close(self) -> Result<u32, ()> {
        Ok(self.size)
    }
    fn boxed(self: Box<Self>) -> Box<dyn Send> {
        self
    }
    fn counted(self: Arc<Self>) {}
    fn pinned(mut self: Pin<&mut Self>) {
        self.size = 0;
    }
}

#[test]
fn a_constructor_steps_the_value_that_it_makes() {
    assert!(violations(|| assert!(File::open(0).is_err())).is_empty());
    assert_eq!(violations(|| drop(File::open(1))), ["Unfinished"]);
    assert_eq!(violations(|| drop(File::create())), ["Unfinished"]);
    assert_eq!(violations(|| drop(block_on(File::fetch()))), ["Unfinished"]);
    assert_eq!(violations(|| drop(File::open(1024)))[0], "open.ok size=2");
}

#[test]
fn a_method_that_consumes_its_value_steps_before_the_trace_ends() {
    assert_eq!(File::open(7).unwrap().close(), Ok(7));
    File::create().unwrap().boxed();
    File::shared().counted();
    Pin::new(&mut File::open(1).unwrap()).pinned();
}

#[test]
fn without_events_each_call_is_a_step_but_those_that_read_the_signals() {
    #[derive(Default)]
    struct Gauge {
        level: u32,
        monitor: Monitor<Low>,
    }
    #[property(Low { signal high: bool = { self.is_high() }; require always !high; })]
    impl Gauge {
        fn level(&self) -> u32 {
            self.level
        }
        fn is_high(&self) -> bool {
            self.level() > 1
        }
        fn raise(&mut self) {
            self.level += 1;
        }
    }
    let mut gauge = Gauge::default();
    assert_eq!(violations(|| (0..3).for_each(|_| gauge.raise())), ["Step high=true"]);
}

#[test]
fn each_value_has_its_own_keyed_instances() {
    #[derive(Default)]
    struct Table {
        monitor: Monitor<Locks>,
    }
    #[property(Locks(row: u32) { match (lock unlock)*; })]
    impl Table {
        fn lock(&self, row: u32) {}
        fn unlock(&self, row: u32) {}
    }
    let steps = violations(|| {
        let (one, other) = (Table::default(), Table::default());
        one.lock(1);
        one.lock(2);
        one.unlock(1);
        other.unlock(2);
    });
    assert_eq!(steps, ["unlock row=2", "Unfinished row=2"]);
}
