-- Run by psql at the warehouse's first start, with the container's environment.
\getenv publisher PUBLISHER_PASSWORD
\getenv builder BUILDER_PASSWORD
\getenv runner RUNNER_PASSWORD
ALTER ROLE assent_publisher PASSWORD :'publisher';
ALTER ROLE assent_builder PASSWORD :'builder';
ALTER ROLE assent_runner PASSWORD :'runner';
