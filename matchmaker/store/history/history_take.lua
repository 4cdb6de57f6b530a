-- Gives the head of the journal. Once that is the whole of it, adds matches that no entry names, such as
-- those from before the history. It also gives the next of `finals`. All of it stays until history_done.lua,
-- so a worker may die with it.
--
-- ARGV[3]  the most entries, and the most matches
-- ARGV[4]  the identity of the caller's database
-- ARGV[5]  the caller's token for the lease, or empty to do without
-- Answer   {Redis's position; entries; match ids; how many of `finals` have been archived; the next ones},
--          or {} if the realm has another ledger, or it is leased
--! include backlog
--! keys matches

local MOST_BYTES, MOST_TICKETS, ENTRIES_PER_READ = 1000000, 4000, 50

local most, token = tonumber(ARGV[3]), ARGV[5]
local position = get(K.meta, 'ledger')
if not position or ARGV[4] ~= get(K.meta, 'history_identity') then return finish({}) end
if token ~= '' then
  if not is_free_for(token) then return finish({}) end
  put(K.meta, 'archiver', token .. ' ' .. lease_end())
end

local entries, bytes, is_last = {}, 0, false
while not is_last and #entries < most and bytes < MOST_BYTES do
  local page = call('LRANGE', K.journal, int(#entries), int(#entries + ENTRIES_PER_READ - 1))
  for i = 1, #page do
    entries[#entries + 1] = page[i]
    bytes = bytes + #page[i]
  end
  is_last = #page < ENTRIES_PER_READ
end

local match_ids = is_last and due_for_archive(ARGV[3]) or {}
for _, id in ipairs(match_ids) do score(K.unarchived, id, call('HEXISTS', K.matches, id) == 1 and lease_end()) end

local finals, tickets = {}, 0
local first, removed = first_unarchived_final()
repeat
  local page = call('LRANGE', K.finals, int(first + #finals), int(first + #finals + ENTRIES_PER_READ - 1))
  for i = 1, #page do
    if tickets >= MOST_TICKETS then break end
    finals[#finals + 1] = page[i]
    tickets = tickets + select(2, page[i]:gsub('\t', '\t'))
  end
until #page < ENTRIES_PER_READ or tickets >= MOST_TICKETS
return finish({position, entries, match_ids, removed + first, finals})
