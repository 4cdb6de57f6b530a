-- Changes lobbies. Each change stands alone, and is applied only if its lobby and ticket are as they were read.
--
-- ARGV[3]  JSON: a list of changes (store/lobbies/records.py)
-- Answer   for each change {'done'}, {'stale'} or {'taken', name, lobby id}
-- Events   lobby.*, ticket.cancelled
--! include lobbies

local answers = {}
for i, change in ipairs(cjson.decode(ARGV[3])) do
  answers[i] = lobby_obstacle(change)
  if not answers[i] then
    apply_lobby(change)
    answers[i] = {'done'}
  end
end
return finish(answers)
