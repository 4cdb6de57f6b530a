-- Applies one change that Python worked out from a lobby's record (store/lobbies/records.py).
--! include tickets
--! keys lobbies lobby_names lobby_deadlines lobby_listing

-- Why the change cannot be applied, or nil: {'done'} for a repeat after a lost reply, {'stale'}, or
-- {'taken', name, the id of the lobby that has it}.
local function lobby_obstacle(change)
  local current = match(get(K.lobbies, change.id) or '', '^[^\n]*')
  if current ~= change.was then return {current == change.revision and 'done' or 'stale'} end
  if change.ticket_was then
    local t = ticket(change.ticket_was[1])
    if not t or overdue(t) or t.status ~= change.ticket_was[2] then return {'stale'} end
  end
  for _, name in ipairs(change.takes) do
    local holder = match(get(K.lobby_names, name) or '', '^[^\t]*')
    if holder ~= change.id and get(K.lobbies, holder) then return {'taken', name, holder} end
  end
end

local function apply_lobby(change)
  if change.takes[1] and not writing then
    -- New data opens with a real write, which Redis refuses at maxmemory.
    call('HINCRBY', K.stats, '/lobbies', '0')
    writing = true
  end
  if change.record then put(K.lobbies, change.id, change.record ~= '' and change.revision .. '\n' .. change.record) end
  score(K.lobby_deadlines, change.id, change.due ~= '' and change.due)
  for name, value in pairs(change.names) do put(K.lobby_names, name, value ~= '' and value) end
  for entry, listed in pairs(change.listing) do score(K.lobby_listing, entry, listed and '0') end
  for _, event in ipairs(change.events) do emit(event[1], event[2]) end
  if change.cancel then cancel(ticket(change.ticket_was[1]), change.cancel) end
end
