-- Stands in front of another script, which then makes a lobby's ticket or match in the same step as the
-- lobby's own change. Either both are written or neither is.
--
-- The last of ARGV  JSON: the lobby's change
-- Answer            the other script's, or a list that says why the lobby's change cannot be applied
--! include lobbies
--! keys matches

do
  local change = cjson.decode(ARGV[#ARGV])
  local problem = lobby_obstacle(change)
  if problem then return finish(problem) end
  closers[#closers + 1] = function()
    local t = tickets[change.makes]
    if t and t.saved or pending(hashes, K.matches)[change.makes] then apply_lobby(change) end
  end
end
