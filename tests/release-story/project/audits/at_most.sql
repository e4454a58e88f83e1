AUDIT (name at_most);
SELECT * FROM @this_model WHERE @column > @most;
