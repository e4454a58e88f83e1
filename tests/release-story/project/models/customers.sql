MODEL (name shop.customers, kind VIEW, grain id, grants (select = [released_analyst]));
SELECT id, email, country FROM raw.customers;
