-- Removes final tickets and matches after retention, the players who have nothing left, and lapsed notes.
--
-- ARGV[3]  retention in ms
-- ARGV[4]  about the most rows to remove
-- ARGV[5]  the most matches that may wait for the history past their retention
--! include players notes outlines finals
--! keys unarchived overdue matches ended_matches placements

local cutoff, rows = int(now_ms - ARGV[3]), tonumber(ARGV[4])

local function oldest(target, until_text, most)
  return call('ZRANGE', target, '-inf', until_text, 'BYSCORE', 'LIMIT', '0', int(most))
end

local function purge_ticket(t)
  for _, id in ipairs(players_of(t)) do
    local p = player(id)
    if p and p.latest == t.id then
      -- Their match may outlive the ticket.
      keep_live_matches(p, t.status == 'matched' and t.match)
      p.latest, p.earlier = '', ''
      save_player(id, p)
    end
    rows = rows - 1
  end
  put(K.tickets, t.id, false)
end

local function purge_match(id, record)
  for _, player_id in ipairs(outline(record).player_ids) do
    local p = player(player_id)
    if p and p.match:find(id, 1, true) then
      keep_live_matches(p)
      save_player(player_id, p)
    end
  end
  rows = rows - #record / 200
  put(K.matches, id, false)
  score(K.placements, id, false)
  score(K.overdue, id, false)
end

for _, name in ipairs(oldest(K.note_deadlines, now_text, rows)) do note(name, false, false) end

-- Matches may use only half of the rows, so that neither kind starves the other.
local kept_for_tickets = rows / 2
local excess = min(call('ZCARD', K.overdue) - ARGV[5], rows / 4)
for _, id in ipairs(excess > 0 and oldest(K.overdue, '+inf', excess) or {}) do
  if rows <= kept_for_tickets then break end
  purge_match(id, get(K.matches, id))
  score(K.unarchived, id, false)
  count('/history_dropped', 1)
end
local archiving = call('EXISTS', K.unarchived) == 1
for _, id in ipairs(oldest(K.ended_matches, cutoff, rows / 4)) do
  if rows <= kept_for_tickets then break end
  local record = get(K.matches, id)
  if record and archiving and call('ZSCORE', K.unarchived, id) then
    score(K.overdue, id, call('ZSCORE', K.ended_matches, id))
  elseif record then
    purge_match(id, record)
  end
  score(K.ended_matches, id, false)
end

rows = max(rows, kept_for_tickets)
local batches, removable = 0, removable_finals(tonumber(ARGV[5]))
while rows > 0 and batches < removable do
  local ended, batch = match(call('LINDEX', K.finals, int(batches)) or '', '^([^\t]*)\t(.*)$')
  if not ended or tonumber(ended) > tonumber(cutoff) then break end
  local ids = split(batch, '[^\t]+')
  load_tickets(ids)
  local next_id = 1
  while rows > 0 and ids[next_id] do
    local t = tickets[ids[next_id]]
    if t and not ACTIVE[t.status] then purge_ticket(t) end
    next_id = next_id + 1
  end
  -- A batch of large parties may take several calls; the next finds these tickets gone.
  if not ids[next_id] then batches, rows = batches + 1, rows - 1 end
end

local reply = finish(1)
if batches > 0 then
  call('LTRIM', K.finals, int(batches), '-1')
  count_removed_finals(batches)
end
return reply
