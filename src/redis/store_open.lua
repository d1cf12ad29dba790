-- The store's script carries out a batch of requests, atomically. Its source is these files, in this order:
--   store_open.lua      reads the arguments, and checks that the data is ours and whole
--   store_items.lua     items, and what becomes of them when a worker dies
--   store_requests.lua  a function for each request
--   store_batch.lua     keeps the worker's lease, and runs the requests
--
-- store_session.cpp names the keys and gives the first arguments. Each request's name and arguments follow.
-- The mode is read, join, rejoin (which begins no run), recover (a rejoin after lost writes), work,
-- replay (only the kept reply) or leave.
-- The reply is a status, a mark, and then all the answers in one flat list, as store_backend.cpp reads them.
--
-- Each batch leaves a higher mark for its process. A process that knows of a higher mark than the server
-- does has lost writes, which it is told before anything else is done.

local meta, items, ids, payloads, results, order, backlog, failed, workers, claims, replies, values,
      options, progress, history = unpack(KEYS)
local mode, token, me, serial, lease = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4]), tonumber(ARGV[5])
local known_mark, known_run = tonumber(ARGV[6]), tonumber(ARGV[7])
local call = redis.call
local FORMAT, MARK_LIFE = '2', 7 * 24 * 3600 * 1000

local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- A process is a new worker after each lost lease: PROCESS.1, PROCESS.2 and so on.
local function process_of(worker) return string.match(worker, '^[^.]*') end
local process = process_of(me)

local head = call('HMGET', meta, 'format', 'token', 'run', 'pending', 'running', 'succeeded', 'failed',
                  'keys', 'forgotten', 'migrated_at', 'claims_from', 'mark:' .. process)
local key_count = call('EXISTS', unpack(KEYS))
if not head[1] then
  if token ~= '' or key_count > 0 then return {'vanished'} end
  if mode == 'read' then return {'absent'} end
  head = {FORMAT, me, 0, 0, 0, 0, 0}
  call('HSET', meta, 'format', FORMAT, 'token', me)
end
if head[1] ~= FORMAT and head[1] ~= '1' then return {'newer'} end
-- Redis evicts whole keys.
if (token ~= '' and token ~= head[2]) or key_count < tonumber(head[8] or 0) then return {'vanished'} end
token = head[2]

local run, forgotten, migrated_at = tonumber(head[3]), tonumber(head[9] or 0), tonumber(head[10] or now)
local claims_from, mark = tonumber(head[11] or 0), tonumber(head[12] or 0)
if mark < known_mark and known_mark > now - MARK_LIFE then return {'behind', mark} end
mark = math.max(mark + 1, now)

-- Format 2 only adds to format 1, so no item is rewritten.
if head[1] == '1' and mode ~= 'read' then
  if call('ZCOUNT', workers, '(' .. now, '+inf') > 0 then return {'older'} end
  call('HSET', meta, 'format', FORMAT, 'migrated_at', now)
end

local out, said, at = {'done', mark}, 2, 7
local function say(...)
  local count = select('#', ...)
  for i = 1, count do out[said + i] = select(i, ...) or false end
  said = said + count
end
local function word() at = at + 1 return ARGV[at] end
local function number() return tonumber(word()) end
local function flag() return word() == '1' end
local function optional() if flag() then return word() end end
