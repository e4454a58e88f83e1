# Include it in .gitlab-ci.yml. It takes the CI/CD variables ASSENT_URL and ASSENT_SOURCE, the git URL
# that Assent is installed from; ASSENT_TOKEN, a submitter's; and, protected, ASSENT_RELEASE_TOKEN,
# which is a releaser's too.
.assent:
  image: rust:1.95
  variables:
    GIT_DEPTH: "0" # the commits' authors may not approve
  cache:
    key: assent-1 # raise it to upgrade
    paths: [.assent/bin]
  before_script:
    - export PATH="$PWD/.assent/bin:$PATH"
    - command -v assent || cargo install --locked --root .assent --git "$ASSENT_SOURCE" assent-server
  artifacts:
    when: always
    paths: [packet.md]
    reports:
      junit: assent.xml

# It fails while an approval is missing. Its author retries it afterwards, and the approvals carry over.
# An owner should not: whoever starts it counts as an author.
assent:plan:
  extends: .assent
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - assent ci --markdown packet.md --junit assent.xml

# Under the merge request's key, the merged code has its approvals wherever the evidence is the same.
# Put %{description} in the merge commit's template, so that its /expect lines come along.
# Anything else waits for review, and goes live when it has that.
assent:release:
  extends: .assent
  resource_group: assent
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - ASSENT_TOKEN="$ASSENT_RELEASE_TOKEN" assent ci --auto-promote --markdown packet.md --junit assent.xml
  allow_failure:
    exit_codes: [3]
