//! The payload readers, and each host's answers. No file that a payload names is opened.

#![no_main]

use sage_host::{Reply, HookRole, Say, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for role in [HookRole::Gate, HookRole::Tracker] {
        let Ok(received) = read(bytes, role) else {
            return;
        };
        assert_eq!(received.answer(&Reply::default()).exit, 0);
        for say in [Say::Block, Say::Ask, Say::Tell, Say::Continue] {
            let say = say("text".to_owned());
            let only_tells = matches!(say, Say::Tell(_));
            let answer = received.answer(&Reply {
                to_agent: Some(say),
                to_person: Some("news".to_owned()),
            });
            assert!(answer.exit == 0 || (answer.exit == 2 && !only_tells));
        }
    }
});
