//! Which GitHub reviews count, apart from any server.

use serde_json::json;

use super::*;

fn review(id: i64, user: i64, state: &str, body: &str) -> PullReview {
    let review =
        json!({"id": id, "user": {"id": user, "login": "u"}, "state": state, "body": body});
    serde_json::from_value(review).unwrap()
}

#[test]
fn a_key_has_one_spelling() {
    let key = PullKey { repository: "acme/data".into(), number: 12 };
    assert_eq!(PullKey::parse("github:acme/data#12"), Some(key.clone()));
    assert_eq!(PullKey::parse(&preview_key(&key.key())), Some(key));
    for other in ["github:Acme/data#12", "github:acme/data#012", "github:acme/data#-1", "pr-12"] {
        assert_eq!(PullKey::parse(other), None, "{other}");
    }
}

#[test]
fn a_comment_does_not_replace_a_decision() {
    let reviews = [
        review(1, 7, "CHANGES_REQUESTED", ""),
        review(2, 8, "DISMISSED", ""),
        review(3, 7, "APPROVED", ""),
        review(4, 7, "COMMENTED", ""),
        review(5, 8, "PENDING", ""),
    ];
    let latest: Vec<_> = latest_decisions(&reviews).iter().map(|(_, review)| review.id).collect();
    assert_eq!(latest, [2, 3]);
}

#[test]
fn accept_lines_name_findings_and_the_rest_is_the_note() {
    let body = "Agreed.\r\n/accept diff-1, metric-2\r\n `/accept tag-3` \r\nSee /accept diff-9";
    let (accept, note) = review(1, 7, "APPROVED", body).acceptance();
    assert_eq!(Vec::from_iter(accept), ["diff-1", "metric-2", "tag-3"]);
    assert_eq!(note.unwrap(), "Agreed.\nSee /accept diff-9");
}
