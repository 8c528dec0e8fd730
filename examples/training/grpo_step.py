"""One GRPO step of SmolLM2-135M on the sales simulator, on a CPU. Needs torch and trl.

python examples/training/grpo_step.py

It shows that rollouts, rewards and gradients connect. A model this small learns nothing useful here.
"""

import tempfile
from typing import Any

import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import GRPOConfig, GRPOTrainer
from trl.chat_template_utils import qwen2_5_chat_template

from poc.training import TrlEnv

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GROUP = 4


def shown_move(heard: str, said: str) -> list[dict[str, Any]]:
    call = {"type": "function", "function": {"name": "move", "arguments": {"text": said}}}
    return [{"role": "user", "content": heard}, {"role": "assistant", "content": "", "tool_calls": [call]}]


# The model was never taught to call tools, so the prompt shows it how.
PROMPT = [
    *shown_move("customer: Is it worth the money?", "Yes, it is good value for what it includes."),
    *shown_move("customer: It costs too much.", "I can give you 5% off."),
    *shown_move("customer: I am not sure.", "What is your main concern?"),
    {"role": "user", "content": ""},
]


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    # Its own chat template has no tools. This one has, and uses the same turn markers.
    tokenizer.chat_template = qwen2_5_chat_template
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    before = [weights.detach().clone() for weights in model.parameters()]
    with tempfile.TemporaryDirectory() as folder:
        trainer = GRPOTrainer(
            model=model,
            processing_class=tokenizer,
            train_dataset=Dataset.from_list([{"prompt": PROMPT, "seed": seed} for seed in range(4)]),
            environment_factory=TrlEnv.factory("insurance-renewal", finish_with="heuristic"),
            args=GRPOConfig(
                output_dir=folder,
                max_steps=1,
                num_generations=GROUP,
                per_device_train_batch_size=1,
                gradient_accumulation_steps=GROUP,
                max_completion_length=128,
                max_tool_calling_iterations=2,
                temperature=0.7,
                use_cpu=True,
                bf16=False,
                logging_steps=1,
                save_strategy="no",
                report_to="none",
            ),
        )
        trainer.train()
    for env in trainer.environments:
        moves = [turn.said["agent"] for turn in env.episode.record().turns if "agent" in turn.said]
        print(f"reward {env.get_reward():.3f} after {moves}")
    changed = sum(not torch.equal(old, new) for old, new in zip(before, model.parameters(), strict=True))
    print(f"gradient norm {trainer.state.log_history[0]['grad_norm']:.3g}")
    print(f"{changed} of {len(before)} weight tensors changed")


if __name__ == "__main__":
    main()
