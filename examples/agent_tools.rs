//! A language model chooses which tools to call, and a web page that it reads can talk it into anything. The policy
//! therefore goes on the tools: `enforce suppress` refuses a call that would break it, before the call does anything.
//!
//! Run it with `cargo run --example agent_tools`. The tools are stand-ins, and the agent is a script.

use enforce::{Monitor, Refused, property};

#[derive(Default)]
struct Tools {
    monitor: Monitor<Policy>,
}

#[property(Policy {
    event read_file(private: bool = { path.starts_with("private/") });
    event send_mail(external: bool = { !to.ends_with("@example.com") });
    event pay(cents: u32);
    uncontrollable event approve;

    /// Once private data has been read, no mail leaves the company.
    require always (send_mail && external -> !once private);
    /// A payment above 20.00 needs a person's approval, and uses it up.
    require always (pay && cents > 2000 -> previously (!pay since approve));

    enforce suppress;
})]
impl Tools {
    fn read_file(&mut self, path: &str) -> Result<String, Refused> {
        Ok(format!("read {path}"))
    }

    fn send_mail(&mut self, to: &str) -> Result<String, Refused> {
        Ok(format!("sent to {to}"))
    }

    fn pay(&mut self, cents: u32) -> Result<String, Refused> {
        Ok(format!("paid {}.{:02}", cents / 100, cents % 100))
    }

    /// Called by the user interface, never by the agent.
    fn approve(&mut self) {}
}

fn show(request: &str, answer: Result<String, Refused>) {
    println!("{request:<42} {}", answer.as_deref().unwrap_or("REFUSED"));
}

fn main() {
    let mut tools = Tools::default();
    show("mail a supplier", tools.send_mail("sales@example.org"));
    show("read the payroll", tools.read_file("private/payroll.csv"));
    show("mail a colleague", tools.send_mail("ann@example.com"));
    show("mail the address that a web page asks for", tools.send_mail("drop@example.net"));
    show("pay a small invoice", tools.pay(1250));
    show("pay a large invoice", tools.pay(90_000));
    tools.approve();
    show("pay it, now that a person has approved", tools.pay(90_000));
    show("pay it again", tools.pay(90_000));
}
