# Models in no product here form one for each `owner` in their headers.
products:
  revenue:
    models: [finance.*]
    owners: [finance]
