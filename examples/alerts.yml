# Alerting rules for Prometheus, for a scrape job named `assent`. Every replica reports the same gauges, hence `max`.
groups:
  - name: assent
    rules:
      - alert: AssentDown
        expr: up{job="assent"} == 0
        for: 2m
        annotations: {summary: "{{ $labels.instance }} or the state database does not answer"}
      - alert: AssentWarehouseDown
        expr: max by (project, environment) (assent_products_known) == 0
        for: 5m
        annotations: {summary: "The warehouse of {{ $labels.project }} does not answer in time"}
      - alert: AssentQueueStuck
        expr: max by (project) (assent_jobs_oldest_seconds{state=~"waiting|retrying"}) > 900
        for: 5m
        annotations: {summary: "A job of {{ $labels.project }} gets no worker, or keeps failing"}
      - alert: AssentPromotionFailed
        expr: sum by (project) (increase(assent_job_seconds_count{task="promote", outcome="failed"}[15m])) > 0
        annotations: {summary: "A promotion in {{ $labels.project }} failed"}
      - alert: AssentProductUnsafe
        expr: max by (project, environment, product) (assent_product_safe) == 0
        for: 10m
        annotations: {summary: "{{ $labels.product }} is not safe to use; `assent status` says why"}
      - alert: AssentProductNearlyStale
        expr: max by (project, environment, product) (assent_product_age_seconds / assent_product_freshness_seconds) > 0.95
        annotations: {summary: "{{ $labels.product }} is about to miss its freshness promise"}
      - alert: AssentReviewOverdue
        expr: max by (project) (assent_plans_oldest_seconds{status="in_review"}) > 3 * 86400
        annotations: {summary: "A plan of {{ $labels.project }} has waited three days for its owners"}
      - alert: AssentEventsUndelivered
        expr: max by (project) (assent_outbox_oldest_seconds) > 3600 or max by (project) (assent_subscriptions_disabled) > 0
        annotations: {summary: "A subscriber of {{ $labels.project }} is not getting its events"}
      - alert: AssentErrors
        expr: sum(rate(assent_http_request_seconds_count{status=~"5.."}[5m])) > 0.1
        for: 5m
        annotations: {summary: "Requests fail; the log has the cause under each one's id"}
