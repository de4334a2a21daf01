//! Ten properties on functions and modules, whose state is a static.

use enforce::Refused;

#[cfg_attr(feature = "properties", enforce::property(InitialisedOnce { match initialise?; }))]
pub fn initialise() {}

#[cfg_attr(feature = "properties", enforce::property(Lockout(user: str) { never log_in.err{3}; }))]
pub fn log_in(user: &str, password: &str) -> Result<(), String> {
    if password.len() > user.len() { Ok(()) } else { Err("wrong password".into()) }
}

#[cfg_attr(feature = "properties", enforce::property(OneVote(voter: u64) { never vote{2}; enforce suppress; }))]
pub fn vote(voter: u64) -> Result<u64, Refused> {
    Ok(voter)
}

#[cfg_attr(feature = "properties", enforce::property(SmallPayments {
    event pay(cents: u32);
    never [cents > 10000]{2};
    enforce halt;
}))]
pub fn pay(cents: u32) -> Result<u32, Refused> {
    Ok(cents)
}

#[cfg_attr(feature = "properties", enforce::property(NotReentered { match (redraw redraw.done)*; }))]
pub fn redraw() {}

#[cfg_attr(feature = "properties", enforce::property(NeverCancelled { require always !save.cancel; }))]
pub async fn save() {}

#[cfg_attr(feature = "properties", enforce::property(Alternating { match (acquire give_back)*; }))]
pub mod lock {
    pub fn acquire() {}
    pub fn give_back() {}
}

#[cfg_attr(feature = "properties", enforce::property(Descriptors(fd: i32) { match (open read* close)*; }))]
pub mod files {
    pub fn open(fd: i32) -> i32 {
        fd
    }
    pub fn read(fd: i32) -> i32 {
        fd
    }
    pub fn close(fd: i32) -> i32 {
        fd
    }
}

#[cfg_attr(feature = "properties", enforce::property(ConfiguredFirst { require !serve unless configure; }))]
pub mod server {
    pub fn configure() {}
    pub fn serve() {}
}

#[cfg_attr(feature = "properties", enforce::property(QuietAfterStop { require always (stop -> always !spawn); }))]
pub mod pool {
    pub fn spawn() {}
    pub fn stop() {}
}
