-- The item that earns the most.
MODEL (name starter.best_seller, kind VIEW);

SELECT item FROM starter.revenue ORDER BY revenue DESC, item LIMIT 1
