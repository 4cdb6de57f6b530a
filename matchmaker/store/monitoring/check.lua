-- Audits one page of one key against the rest of the realm. Each page is one snapshot, so traffic
-- cannot cause a false alarm. It writes nothing.
--
-- ARGV[3]  the key's name
-- ARGV[4]  the cursor
-- ARGV[5]  about how many rows to look at
-- ARGV[6]  for a board, its placement_games
-- ARGV[7]  for a board, its inactive_after in ms, or empty
-- Answer   {next cursor, rows, violations}
--! include players outlines
--! keys unarchived overdue matches match_deadlines ended_matches placements
--! any format

local name, problems = ARGV[3], {}
local LIVE = {proposed = true, placing = true, ready = true}

local function expect(holds, text, ...)
  if not holds then problems[#problems + 1] = format(text, ...) end
  return holds
end

local function listed(target, entry) return missing or call('ZSCORE', target, entry) and true end

local documents = {}
local function document(id)
  if documents[id] == nil then
    local record = get(K.matches, id)
    documents[id] = record and outline(record)
  end
  return documents[id]
end

local function has(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then return true end
  end
end

local audits = {}

function audits.tickets(id)
  local t = ticket(id)
  if t.pool == '' then return end
  local waiting = t.status == 'waiting'
  for _, f in ipairs(filings(t)) do
    local p = keyed(f.pool)
    expect(listed(p.key, member(f)) == waiting, 'ticket %s is %s, but its pool disagrees', id, t.status)
    expect(listed(p.arrivals, member(f)) == waiting, 'ticket %s is %s, but its queue disagrees', id, t.status)
  end
  if missing then return end
  expect(not waiting or t.pool == filings(t)[1].pool, 'ticket %s waits, but has not returned to its own queue', id)
  expect(listed(K.deadlines, id) == (waiting and t.deadline ~= ''), 'ticket %s has the wrong timer', id)
  for _, player_id in ipairs(ACTIVE[t.status] and players_of(t) or {}) do
    local holder = player(player_id)
    expect(holder and holder.latest == id and holder.ladder == '', 'ticket %s does not hold player %s', id, player_id)
  end
  local m = (HELD[t.status] or t.status == 'matched') and document(t.match)
  if HELD[t.status] then expect(m and m.status == t.status, 'ticket %s is %s, but its match is not', id, t.status) end
  if m then
    expect(has(m.ticket_ids, id), 'ticket %s is not in its match %s', id, t.match)
    expect(m.queue == place(t.pool).queue, 'ticket %s names another queue than its match %s', id, t.match)
  end
end

function audits.matches(id)
  local m, seen = document(id), {}
  local timed = listed(LIVE[m.status] and K.match_deadlines or K.ended_matches, id)
  expect(timed or listed(K.overdue, id) and listed(K.unarchived, id), 'match %s has no timer', id)
  if m.status == 'placing' then expect(listed(K.placements, id), 'match %s is placing, but due nowhere', id) end
  for _, player_id in ipairs(m.player_ids) do
    expect(not seen[player_id], 'match %s has player %s twice', id, player_id)
    seen[player_id] = true
  end
  for _, ticket_id in ipairs(LIVE[m.status] and m.ticket_ids or {}) do
    local t = ticket(ticket_id)
    local its = t and t.match ~= id and document(t.match)
    if m.status ~= 'ready' then
      expect(t and t.match == id and t.status == m.status, 'match %s does not hold ticket %s', id, ticket_id)
    elseif t and t.created / 1000 <= m.created_at then
      -- A later ticket with the id is a new one, after retention.
      expect(t.status == 'matched' and (t.match == id or its and its.backfill_of == id),
        'ticket %s of ready match %s is %s elsewhere', ticket_id, id, t.status)
    end
  end
end

function audits.players(id)
  local p = player(id)
  local t = p.latest ~= '' and ticket(p.latest)
  expect(p.latest == '' or t and has(players_of(t), id), 'player %s points to a ticket that is not theirs', id)
  expect(p.ladder == '' or listed(key('ladder_members:' .. p.ladder), id), 'player %s has no place on ladder %s', id, p.ladder)
end

function audits.pool(entry)
  local t = ticket(match(entry, '^%S+ %S+ %S+ (.*)$'))
  local belongs = false
  for _, f in ipairs(t and t.status == 'waiting' and filings(t) or {}) do
    belongs = belongs or member(f) == entry and (name == 'pool:' .. f.pool or name == 'arrivals:' .. place(f.pool).queue)
  end
  expect(belongs, '%s has %s, which is not waiting', name, entry)
end
audits.arrivals = audits.pool

-- The board's settings, and whether its sorted sets have yet to follow them.
local placement_games, inactive_ms = tonumber(ARGV[6]), tonumber(ARGV[7])
local board = match(name, '^board:(.*)')
local reindexing = board and get(K.meta, 'reindex:' .. board)

local function audit_rank(id, record, role)
  local ranks, reviews = key('ranks:' .. board .. role), key('reviews:' .. board)
  local where = name .. role
  if missing or reindexing then return end
  local rating, games, played, entered = match(record, '^([^\t]*)\t[^\t]*\t[^\t]*\t(%d+)\t%d+\t?[^\t]*\t?(%d*)\t?(%d*)')
  local ranked, placing = tonumber(call('ZSCORE', ranks, id) or ''), tonumber(games) < placement_games
  local away = inactive_ms and now_ms - (tonumber(played) or tonumber(entered) or now_ms) >= inactive_ms
  if not ranked then return expect(placing or away, '%s does not rank player %s', where, id) end
  expect(ranked == tonumber(rating), '%s ranks player %s by another rating', where, id)
  expect(not placing, '%s ranks player %s, who is short of placement_games', where, id)
  expect(not inactive_ms or listed(reviews, id), '%s will never find player %s inactive', where, id)
end

function audits.board(id, record)
  audit_rank(id, match(record, '^[^\30]*'), '')
  for role, own in record:gmatch('\30([^\t]*)\t([^\30]*)') do audit_rank(id, own, ':' .. role) end
end

function audits.gates(id, record)
  local readable, g = pcall(cjson.decode, record)
  expect(readable and type(g) == 'table' and g.lapses, 'gate %q would never lapse', id)
end

local kind = match(name, '^[^:]*')
local page = call((kind == 'pool' or kind == 'arrivals') and 'ZSCAN' or 'HSCAN', key(name), ARGV[4], 'COUNT', ARGV[5])
for i = 1, #page[2], 2 do audits[kind](page[2][i], page[2][i + 1]) end
return finish({page[1], #page[2] / 2, problems})
