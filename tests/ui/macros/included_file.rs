enforce::include_spec!("included_file.enf");

#[enforce::event(Durable::write(fd))]
pub fn write(fd: i32) {}

fn main() {}
