CREATE SCHEMA raw;
CREATE TABLE raw.members (id int, name text, email text, plan text, updated_at timestamp);
INSERT INTO raw.members VALUES
  (1, 'Member one', 'one@example.com', 'basic', '2024-01-01 08:00'),
  (2, 'Member two', NULL, 'family', '2024-01-01 09:00'),
  (3, 'Member three', 'three@example.com', 'basic', '2024-01-02 10:00');
CREATE TABLE raw."LoanLog" (id int, member_id int, branch text, status text, fee_cents int, changed_at timestamp);
INSERT INTO raw."LoanLog" VALUES
  (1, 1, 'N', 'open', 0, '2024-01-01 10:00'),
  (2, 1, 'S', 'returned', 150, '2024-01-02 11:00'),
  (3, 2, 'N', 'open', 0, '2024-01-03 12:00'),
  (4, 2, NULL, 'lost', 2000, '2024-01-03 13:00');
CREATE TABLE raw.visits (id int, branch text, seen_at timestamptz);
INSERT INTO raw.visits VALUES
  (1, 'N', '2023-12-31 10:00+00'), (2, 'N', '2024-01-01 10:00+00'), (3, 'S', '2024-01-01 23:59+00'),
  (4, 'N', '2024-01-03 00:00+00'), (5, 'N', '2024-01-03 15:00+00');
