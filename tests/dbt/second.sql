UPDATE raw.members SET plan = 'family', updated_at = '2024-01-05 08:00' WHERE id = 1;
UPDATE raw.members SET email = 'two@example.com' WHERE id = 2;
DELETE FROM raw.members WHERE id = 3;
INSERT INTO raw.members VALUES (4, 'Member four', 'four@example.com', 'basic', '2024-01-05 09:00');
UPDATE raw."LoanLog" SET status = 'returned', fee_cents = 75, changed_at = '2024-01-05 10:00' WHERE id = 1;
-- An incremental model does not see this one, as its time stays.
UPDATE raw."LoanLog" SET fee_cents = 999 WHERE id = 2;
INSERT INTO raw."LoanLog" VALUES (5, 4, 'S', 'open', 0, '2024-01-05 11:00'), (6, 4, NULL, 'open', 0, '2024-01-05 12:00');
-- The first is too late for the lookback, and the second is not.
INSERT INTO raw.visits VALUES (6, 'N', '2024-01-01 12:00+00'), (7, 'N', '2024-01-03 20:00+00'), (8, 'S', '2024-01-05 09:00+00');
