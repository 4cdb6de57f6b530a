-- Changes matches: ready-check, placement, play and results. Each change stands alone, and is applied
-- only if every record and rating that it was worked out from is unchanged.
--
-- ARGV[3]  JSON: a list of changes (store/matches/rounds.py)
-- Answer   one line a change: `done`, `stale`, `already_queued player holder` or `playing player match`
-- Events   the changes' own, and ticket.waiting, ticket.cancelled, ticket.expired
--! include changes

local answers = {}
for i, change in ipairs(cjson.decode(ARGV[3])) do
  answers[i] = obstacle(change)
  if not answers[i] then
    apply_change(change)
    answers[i] = 'done'
  end
end
return finish(concat(answers, '\n'))
