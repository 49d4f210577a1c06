#!/bin/sh
# Serve a small real model on loopback, and run the tests in this folder against it.
# The server has a virtual environment of its own, which later runs reuse.
set -eu
cd "$(dirname "$0")/../.."

python=${PYTHON:-.venv/bin/python}
venv=${MODEL_VENV:-.venv/model-server}
model=HuggingFaceTB/SmolLM2-135M-Instruct

if [ ! -e "$venv/ready" ]; then
    "$python" -m venv "$venv"
    nice "$venv/bin/pip" install --quiet torch==2.13.0 'transformers[serving]>=5,<6'
    touch "$venv/ready"
fi

port=$("$python" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
log=$venv/server.log
# One thread is enough for this model, and several stall each other on a busy machine.
OMP_NUM_THREADS=1 "$venv/bin/transformers" serve "$model" --host 127.0.0.1 --port "$port" --device cpu --dtype float32 >"$log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" 2>/dev/null || true' EXIT
trap 'exit 130' INT TERM

waited=0
until "$python" -c "import socket; socket.create_connection(('127.0.0.1', $port))" 2>/dev/null; do
    if ! kill -0 "$server" 2>/dev/null || [ "$waited" -ge 600 ]; then
        tail -n 30 "$log" >&2
        echo "The model server did not start. Its log is $log." >&2
        exit 1
    fi
    sleep 1
    waited=$((waited + 1))
done

CRUCIBLE_TEST_MODEL="$model@http://127.0.0.1:$port/v1" "$python" -m pytest tests/model_server "$@"
