-- Reads a ticket's record. store/format/records.py has the same layout.
--
-- The part that never changes, `fixed`, is the ticket's filing in a queue: its pool, rating and so on there.
-- A ticket with `also` lists one for each of its queues at the record's end, and stands in one of them: its
-- match's if it has one, and otherwise its own.

local F = '([^\t]*)\t'
local FILING = '\29'
local HEAD = '^' .. F:rep(9) .. '(' .. F:rep(7) .. '().*)'
local DETAILS = '^' .. F:rep(7) .. '(.*)'

local function parse_ticket(id, record)
  local also_at, also = record:find(FILING, 1, true), nil
  if also_at then record, also = record:sub(1, also_at - 1), record:sub(also_at) end
  local status, deadline, ended, match_id, reason, terms, requeues, not_before, watched, fixed,
    seq, created, rating, pool, size, kind, connection, details_at = match(record, HEAD)
  return {
    id = id, status = status, deadline = deadline, ended = ended, match = match_id, reason = reason,
    terms = terms, requeues = requeues, not_before = not_before, watched = watched, fixed = fixed,
    seq = seq, created = created, rating = rating, pool = pool, size = size, kind = kind,
    connection = connection, details_at = details_at - #record - 1, was = status,
    pooled = status == 'waiting', also = also,
  }
end

-- The rest of the record, which most scripts never look at.
local function details(t)
  if not t.players then
    t.ttl, t.beat, t.penalty, t.skills, t.players, t.facts, t.seat, t.body = match(t.fixed, DETAILS, t.details_at)
  end
  return t
end

-- One for each of the ticket's queues, its own first. A ticket with one queue is its own filing.
local function filings(t)
  if not t.filings then
    t.filings = t.also and split(t.also, '[^\29]+') or {t}
    for i = 1, t.also and #t.filings or 0 do
      t.filings[i] = parse_ticket(t.id, ('\t'):rep(9) .. t.filings[i])
      t.filings[i].of = t
    end
  end
  return t.filings
end

-- The ticket as this pool sees it, to be judged but not changed; nil if it is not filed there.
local function filing_in(t, pool)
  if not t or t.pool == pool then return t end
  for _, f in ipairs(filings(t)) do
    if f.pool == pool then
      f.status, f.deadline, f.requeues, f.not_before = t.status, t.deadline, t.requeues, t.not_before
      return f
    end
  end
end

-- Makes this filing the one that its ticket stands in, and returns the ticket.
local function stand_in(f)
  local t = f.of
  if not t then return f end
  t.stood_in = t.stood_in or t.pool
  t.fixed, t.details_at, t.rating, t.pool, t.kind = f.fixed, f.details_at, f.rating, f.pool, f.kind
  -- These are read again from `fixed`.
  t.players, t.member, t.known = nil, nil, nil
  return t
end
