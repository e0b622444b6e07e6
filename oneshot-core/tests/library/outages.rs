use oneshot_core::{Cause, Outage, Refusal, Tries};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const HALF_AN_HOUR: u64 = 1_800_000;

fn cause(status: u16, body: &str) -> Cause {
    Refusal { status: Some(status), body, ..Refusal::default() }.cause()
}

/// The time of each try, for a host that has `retries` and lets each be resent below it for `window`.
fn tries(limit: u64, retry_after: Option<u64>, window: u64, mut retries: u32, random: f64) -> Vec<u64> {
    let (mut outage, mut now, mut window_end, mut times) = (Outage::new(limit), 0, window, Vec::new());
    loop {
        let free_within_ms = window_end.saturating_sub(now);
        let Some(wait) = outage.next_wait(retry_after, Tries { free_within_ms, left: retries }, now, random)
        else {
            return times;
        };
        now += wait;
        times.push(now);
        if wait >= free_within_ms {
            retries = retries.checked_sub(1).expect("the host has no retry left");
            window_end = now + window;
        }
    }
}

#[test]
fn only_refusals_that_are_not_billed_are_outages() {
    assert_eq!([429, 502, 503, 529].map(|status| cause(status, "Overloaded")), [Cause::Outage; 4]);
    assert_eq!([400, 408, 500, 504].map(|status| cause(status, "Overloaded")), [Cause::Other; 4]);
    assert_eq!([401, 403, 402].map(|status| cause(status, "")), [Cause::BadKey, Cause::BadKey, Cause::Quota]);
    let unreached = |has_answered_before| Refusal { has_answered_before, ..Refusal::default() }.cause();
    assert_eq!([true, false].map(unreached), [Cause::Outage, Cause::Other]);
}

#[test]
fn a_quota_is_used_up_unless_it_refills_within_the_minute() {
    for body in [
        r#"{"error":{"message":"See your plan.","code":"insufficient_quota"}}"#,
        "You exceeded your current quota, please check your plan and billing details.",
        r#"{"error":{"type":"FreeUsageLimitError"}}"#,
        r#"Quota exceeded. Please retry in 9s. {"quotaId":"GenerateRequestsPerDayPerProject"}"#,
        "Rate limit exceeded: free-models-per-day",
        "Insufficient Balance",
    ] {
        assert_eq!(cause(429, body), Cause::Quota, "{body}");
    }
    for body in [
        r#"You exceeded your current quota. {"quotaId":"InputTokensPerModelPerMinute","retryDelay":"9s"}"#,
        "Rate limit reached on tokens per min (TPM). Add a payment method on the billing page.",
        r#"{"code":"token_quota_exceeded"}"#,
        "Resource exhausted. Please try again later.",
    ] {
        assert_eq!(cause(429, body), Cause::Outage, "{body}");
    }
}

#[test]
fn waits_double_up_to_a_minute_and_jitter_only_shortens_them() {
    let seconds =
        |random| tries(240_000, None, u64::MAX, 0, random).iter().map(|at| at / 1000).collect::<Vec<_>>();
    assert_eq!(seconds(0.0), [2, 6, 14, 30, 62, 122, 182, 240]);
    assert_eq!(seconds(1.0)[..4], [1, 4, 10, 22]);
}

#[test]
fn a_provider_that_asks_for_no_wait_is_not_flooded() {
    let times = tries(HALF_AN_HOUR, Some(0), 180_000, 5, 0.0);
    assert!(times[11] < 5000 && times.len() < 70, "{times:?}");
}

#[test]
fn a_wait_beyond_the_limit_gives_up_at_once() {
    assert_eq!(tries(HALF_AN_HOUR, Some(HALF_AN_HOUR + 1), 180_000, 5, 0.0), [0; 0]);
}

#[test]
fn a_machine_that_slept_has_not_waited() {
    let mut outage = Outage::new(HALF_AN_HOUR);
    outage.next_wait(None, Tries::UNLIMITED, 0, 0.0);
    assert_eq!(outage.next_wait(None, Tries::UNLIMITED, 20 * HALF_AN_HOUR, 0.0), Some(4000));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_hosts_retries_last_to_the_limit_and_no_wait_is_shorter_than_asked(
        limit in 1..16 * HALF_AN_HOUR,
        retry_after in prop::option::of(0..90_000u64),
        window in prop_oneof![Just(0u64), Just(180_000), 1..180_000u64],
        retries in prop_oneof![Just(5u32), Just(10)],
        random in 0.0..1.0f64,
    ) {
        let times = tries(limit, retry_after, window, retries, random);
        let (asked, last) = (retry_after.unwrap_or(0), times.last().copied().unwrap_or(0));
        prop_assert!(last <= limit && last + asked >= limit, "{times:?}");
        let mut gaps = [0].iter().chain(&times).zip(&times).map(|(before, at)| at - before);
        prop_assert!(gaps.all(|gap| gap >= asked), "{times:?}");
    }
}

#[test]
fn a_daily_limit_is_waited_out_if_the_provider_says_for_how_long() {
    let body = "Rate limit reached on requests per day (RPD). Please try again in 8.64s.";
    let cause =
        |names_a_wait| Refusal { status: Some(429), body, names_a_wait, ..Refusal::default() }.cause();
    assert_eq!([cause(true), cause(false)], [Cause::Outage, Cause::Quota]);
}
